"""Methods for a distribution, and for its mean, spread and mode."""
