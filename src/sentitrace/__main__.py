"""`python -m sentitrace`."""

from .apps.cli import main

main()
