"""`python -m sentitrace`."""

from .cli import main

main()
