"""Exact, approximate and symbolic values, their arithmetic, rounding and plain spellings."""
