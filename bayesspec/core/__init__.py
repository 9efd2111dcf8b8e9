"""What every layer needs: errors, limits, the budget of work, and reading files."""
