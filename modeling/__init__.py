"""The two models and the path from text to explanation. This code travels inside every checkpoint."""

# Importing transformers registers our classes, so it must finish before any of their modules is half loaded.
import transformers  # noqa: F401
