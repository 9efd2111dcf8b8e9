"""What a handout says of a network's graph: its paths, and the factors of elimination."""
