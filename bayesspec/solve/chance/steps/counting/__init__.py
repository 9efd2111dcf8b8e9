"""Counting equally likely outcomes."""
