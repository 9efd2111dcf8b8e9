"""The steps that a student would take from a table of data."""
