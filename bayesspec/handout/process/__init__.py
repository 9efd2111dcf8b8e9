"""What a handout says of a chain or a process."""
