"""What a check found, as text for a terminal and as JSON."""
