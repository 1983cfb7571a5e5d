"""Measures a model on labelled examples."""
