"""Training data: relative frequencies, and naive Bayes."""
