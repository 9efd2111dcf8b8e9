"""Formulas in unknowns: their field, their roots, and the regions where they keep their signs."""
