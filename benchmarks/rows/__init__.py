"""The rows of the tables. Each function takes a Bench and yields what it measured."""
