"""`sentitrace serve`: a model behind HTTP routes."""

from .running import serve

__all__ = ["serve"]
