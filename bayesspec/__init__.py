"""Exact answers and worked solutions for probability problems declared in TOML."""
