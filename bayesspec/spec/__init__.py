"""A spec file: its schema, its loading, and the numbers and tables in it."""
