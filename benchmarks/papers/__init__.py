"""The papers' tables and sweeps, run again."""

from pathlib import Path

RESULTS = Path(__file__).with_name("results")
