"""The shipped adapters, one folder each."""
