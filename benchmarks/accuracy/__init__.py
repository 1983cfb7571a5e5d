"""How right the models' labels, aspects and explanations are."""

from pathlib import Path

RESULTS = Path(__file__).with_name("results")
