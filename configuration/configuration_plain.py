"""The config of the baseline: an encoder with only a classifier."""

from .configuration_base import SentiTraceConfig


class PlainConfig(SentiTraceConfig):
    """Settings of `PlainForSequenceClassification`, which are those of `SentiTraceConfig`. It has no `head_size`."""

    model_type = "plain"
    model_class_name = "PlainForSequenceClassification"
    keys_to_ignore_at_inference = ["hidden_states"]
