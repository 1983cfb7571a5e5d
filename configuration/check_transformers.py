"""Stops a checkpoint's code on a transformers that is too old, before one of its imports fails obscurely."""

from transformers.utils.versions import require_version

OLDEST_TRANSFORMERS = "5.4.0"

require_version(f"transformers>={OLDEST_TRANSFORMERS}", "This model's code needs it: pip install -U transformers")
