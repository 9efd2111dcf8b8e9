"""What a handout says, whatever its format."""
