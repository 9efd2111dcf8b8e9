"""The query language: text to syntax (`parser`), syntax to a typed tree (`binder`)."""
