"""The worked solution of a problem about chance."""
