"""Figures as SVG, from plain data: one module for each, with its input classes and `draw`.

Every string is plain text, already worded and formatted. `draw` gives None where the figure would
be unreadable even when simplified. Inexact floats are added with `fsum`, since `sum` rounds
differently from one Python to the next and the bytes must not.
"""
