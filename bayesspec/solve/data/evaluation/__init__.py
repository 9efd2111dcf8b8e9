"""Testing a classifier, on rows of its own or on folds of its training data."""
