"""Imports a project from its build. Installed by orchestrate, for an editable install or for `orchestrate run`.

Every import of the project pays for what these modules import, so they import little, and late.
"""
