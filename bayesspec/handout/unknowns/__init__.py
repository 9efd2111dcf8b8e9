"""Solutions of problems with unknowns."""
