"""`sentitrace demo`: a Gradio page to explain a text or score a file."""

from .server import serve

__all__ = ["serve"]
