"""Figures as SVG, from plain data: one module for each, with its input classes and `draw`.

Every string is plain text, already worded and formatted. `draw` gives None where the figure would
be unreadable even when simplified.
"""
