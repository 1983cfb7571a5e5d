"""Measures how well a model's explanations describe it."""
