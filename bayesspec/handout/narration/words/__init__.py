"""Events and quantities in words."""
