"""Solutions as documents, and documents in each output format."""
