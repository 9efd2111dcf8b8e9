"""Marking a class: each student's answers against their own form, and what is told of it."""
