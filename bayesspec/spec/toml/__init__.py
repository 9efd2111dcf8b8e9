"""Finds where a fault is in a TOML file, and what was meant by a typo."""
