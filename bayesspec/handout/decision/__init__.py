"""What a handout says of `[decision]`, whatever the kind of model."""
