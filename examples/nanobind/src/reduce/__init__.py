"""Sums and means, bound with nanobind."""
