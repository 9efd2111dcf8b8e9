"""Integrals and sums over the region where some conditions hold."""
