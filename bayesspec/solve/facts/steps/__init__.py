"""The steps that a student would take from the facts."""
