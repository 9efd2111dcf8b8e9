"""Methods for the probability of an event."""
