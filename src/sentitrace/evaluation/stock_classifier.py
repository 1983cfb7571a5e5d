"""Lets any transformers classifier be evaluated by the path that ours take."""

import logging
import re
from typing import Any

import torch
from torch import nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ..configuration.configuration_plain import PlainConfig
from ..modeling.pretrained_encoder import load_encoder

logger = logging.getLogger(__name__)

_LONGEST_WINDOW = 512


class StockClassifier(nn.Module):
    """Gives a classifier the config and the `forward` that `WindowReader` expects."""

    effect_head = None

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self.pads_left = model, tokenizer.padding_side == "left"
        self.input_names = [
            name for name in ("input_ids", "attention_mask", "token_type_ids") if name in tokenizer("a")
        ]
        # Numbered classes are taken to run from negative to positive.
        labels = {index: re.sub(r"^LABEL_", "", name) for index, name in model.config.id2label.items()}
        window_size = min(_LONGEST_WINDOW, tokenizer.model_max_length)
        self.config = PlainConfig(text_config=model.config, id2label=labels, window_size=window_size)

    @property
    def device(self) -> torch.device:
        """Where the classifier is."""
        return self.model.device

    def forward(self, **inputs: Any) -> dict[str, torch.Tensor]:
        """The logits of a batch that is padded on the right."""
        lengths, inputs = inputs["attention_mask"].sum(-1), {name: inputs[name] for name in self.input_names}
        if self.model.config.pad_token_id is None:
            rows = (
                {name: value[[row], :length] for name, value in inputs.items()} for row, length in enumerate(lengths)
            )
            return {"logits": torch.cat([self.model(**row).logits for row in rows])}
        if self.pads_left:
            width = inputs["input_ids"].shape[1]
            places = (torch.arange(width, device=self.device) + lengths[:, None]) % width
            inputs = {name: value.gather(1, places) for name, value in inputs.items()}
        return {"logits": self.model(**inputs).logits}


def load_stock_classifier(name: str, revision: str | None) -> tuple[StockClassifier, Any]:
    """A classifier and its tokenizer, from safetensors and without remote code."""
    model = load_encoder(AutoModelForSequenceClassification, name, revision=revision)
    if not any("ForSequenceClassification" in kind for kind in model.config.architectures or ()):
        raise ValueError(f"'{name}' is not a trained classifier. `sentitrace train` makes one from an encoder.")
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    return StockClassifier(model, tokenizer).eval(), tokenizer
