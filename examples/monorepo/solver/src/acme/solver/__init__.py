"""Calls into acme-core through its cy layer."""
