"""Closed forms, such as 3e⁻² or x(1 − x)²: their algebra, roots, integrals and sums."""
