"""SentiBERT's config."""

from .configuration_base import SentiTraceConfig

COMPOSITIONS = ("attention", "tokens_only", "mean", "gcn", "tree_lstm")


class SentiBertConfig(SentiTraceConfig):
    """Settings of `SentiBertForPhraseClassification`, beside those of `SentiTraceConfig`.

    Args:
        composition: "attention" is the paper's. "tokens_only" leaves out its attention to children. "mean", "gcn"
            and "tree_lstm" are its baselines.
        attention_temperature: Equation 3's α. The paper's 4 suits its learning rate; at ours, tanh saturates at
            once. Even with 256, the attention to children ends up saturated.
        root_loss_weight: The weight of a text's root in the weighted mean of the nodes' cross-entropies.
        phrase_loss_weight: The weight of each other phrase in that mean.
        word_loss_weight: The weight of each word in that mean.
        parser_loss_weight: The factor on the span parser's loss.
        masked_lm: Whether training masks words and adds the masked language modelling loss.
        mask_token_id: The tokenizer's mask token, which `masked_lm` needs.

    Example:
        >>> from sentitrace import SentiBertConfig
        >>> SentiBertConfig(id2label={0: "negative", 1: "neutral", 2: "positive"}, composition="mean").label_values
        [-1.0, 0.0, 1.0]
    """

    model_type = "sentibert"
    model_class_name = "SentiBertForPhraseClassification"
    has_trees = True
    paper_preset = {
        "head_size": 768,
        "attention_temperature": 4.0,
        "root_loss_weight": 1.0,
        "word_loss_weight": 0.0,
        "masked_lm": True,
    }
    keys_to_ignore_at_inference = [
        "node_logits",
        "node_spans",
        "node_children",
        "attention_to_tokens",
        "attention_to_children",
        "hidden_states",
        "window_log_weights",
    ]

    composition: str = "attention"
    attention_temperature: float = 256.0
    root_loss_weight: float = 3.0
    phrase_loss_weight: float = 1.0
    word_loss_weight: float = 0.3
    parser_loss_weight: float = 0.25
    masked_lm: bool = False
    mask_token_id: int | None = None

    @property
    def is_baseline(self) -> bool:
        """Whether the composition is one that the paper compares its own with."""
        return self.composition not in ("attention", "tokens_only")

    def check(self) -> None:
        """Raise InputError if a field is out of range."""
        super().check()
        self._require("composition", self.composition in COMPOSITIONS, f"one of {', '.join(COMPOSITIONS)}")
        for field in ("root_loss_weight", "phrase_loss_weight", "word_loss_weight", "parser_loss_weight"):
            self._require(field, getattr(self, field) >= 0, "0 or more")
        self._require("attention_temperature", self.attention_temperature > 0, "above 0")
        has_mask = not self.masked_lm or self.mask_token_id is not None
        self._require("mask_token_id", has_mask, "the tokenizer's mask_token_id when masked_lm is on")
