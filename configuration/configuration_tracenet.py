"""TraceNet's config."""

from .configuration_base import SentiTraceConfig


class TraceNetConfig(SentiTraceConfig):
    """Settings of `TraceNetForSequenceClassification`, beside those of `SentiTraceConfig`.

    Args:
        num_trace_layers: The number L of encoder-locator layers.
        masking_probability: P_msk, the chance that a layer's items are proactively masked. 0 gives TraceNet⁻.
        aggregation: "mean" classifies the mean of the layers' states; "single", that of `aggregation_layer`.
        aggregation_layer: An index into the layers, as Python counts.
        locator_score: "dot" is the paper's C·h. "additive" is its authors' code, which reuses the layer's attention.
        phrase_loss_weight: The factor on a loss that the paper lacks, on a sample of each given tree's phrases.

    Example:
        >>> from sentitrace import TraceNetConfig
        >>> TraceNetConfig(id2label={0: "1 star", 1: "2 stars", 2: "5 stars"}, num_trace_layers=2).label_values
        [-1.0, -0.5, 1.0]
    """

    model_type = "tracenet"
    model_class_name = "TraceNetForSequenceClassification"
    paper_preset = {"head_size": 512}
    keys_to_ignore_at_inference = ["item_weights", "hidden_states", "window_log_weights"]

    num_trace_layers: int = 3
    masking_probability: float = 0.3
    aggregation: str = "mean"
    aggregation_layer: int = -1
    locator_score: str = "dot"
    phrase_loss_weight: float = 0.0

    @property
    def layer_count(self) -> int:
        """The number of layers of word weights that the model gives."""
        return self.num_trace_layers

    def check(self) -> None:
        """Raise InputError if a field is out of range."""
        super().check()
        layers = self.num_trace_layers
        self._require("num_trace_layers", layers >= 1, "at least 1")
        self._require("masking_probability", 0 <= self.masking_probability <= 1, "from 0 to 1")
        self._require("aggregation", self.aggregation in ("mean", "single"), '"mean" or "single"')
        self._require("aggregation_layer", -layers <= self.aggregation_layer < layers, f"an index into {layers} layers")
        self._require("phrase_loss_weight", self.phrase_loss_weight >= 0, "0 or more")
        self._require("locator_score", self.locator_score in ("dot", "additive"), '"dot" or "additive"')
