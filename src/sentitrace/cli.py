"""Where programs and the `sentitrace` command find the command line."""

from .apps.cli import main

__all__ = ["main"]
