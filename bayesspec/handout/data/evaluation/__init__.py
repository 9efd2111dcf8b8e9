"""What a handout says of a classifier's test."""
