"""The shipped models, one folder each, and the ways to load and save a model."""

DEFAULT_MODEL = "sentibert-roberta"
