"""The torch models, their heads and their backend. This code travels inside every checkpoint."""

# Importing transformers registers our classes, so it must finish before any of their modules is half loaded.
import transformers  # noqa: F401
