"""Labelled examples, from tasks, Hub data sets and users' files."""
