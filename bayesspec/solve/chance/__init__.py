"""Chance models: groups, tables, draws and networks."""
