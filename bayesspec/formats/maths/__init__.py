"""One writer of formulas for each notation."""
