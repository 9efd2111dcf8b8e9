"""Variables and their rows of probabilities, read from a spec or a BIF file."""
