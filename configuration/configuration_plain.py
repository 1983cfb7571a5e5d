"""The config of the baseline: an encoder with only a classifier."""

from .configuration_base import SentiTraceConfig


class PlainConfig(SentiTraceConfig):
    """Settings of `PlainForSequenceClassification`, which are those of `SentiTraceConfig`. It has no `head_size`."""

    model_type = "plain"
    model_class_name = "PlainForSequenceClassification"
    keys_to_ignore_at_inference = ["hidden_states"]

    @property
    def is_baseline(self) -> bool:
        """It always is."""
        return True

    def check(self) -> None:
        """Raise InputError if a field is out of range."""
        super().check()
        self._require("verdict_head_size", self.verdict_head_size == 0, "0 for the plain baseline")
