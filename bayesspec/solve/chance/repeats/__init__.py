"""Repeated variables and draws, counted by generating functions."""
