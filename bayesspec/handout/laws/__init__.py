"""What a handout says of laws and densities."""
