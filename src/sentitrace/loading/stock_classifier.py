"""The backend for any transformers classifier, so that one can be measured by the path that ours take."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from transformers import AutoModelForSequenceClassification, PreTrainedModel, PreTrainedTokenizerBase

from ..common.errors import InputError
from ..configuration.configuration_plain import PlainConfig
from ..inference.backend import ModelInfo, WindowOutput
from ..modeling.losses import probabilities_of
from ..modeling.pretrained_encoder import load_encoder
from ..modeling.torch_backend import batch_tokens, predicting, task_info, window_inputs
from ..tokenization_tree.windows import Window
from .offline import is_cached_and_unreachable
from .stored_tokenizer import load_tokenizer

_LONGEST_WINDOW = 512
_INPUTS = ("input_ids", "attention_mask", "token_type_ids")


class StockBackend:
    """Gives a classifier's probabilities, and nothing else."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model = model
        self.pads_left = tokenizer.padding_side == "left"
        self.input_names = [name for name in _INPUTS if name in tokenizer("a")]
        # Numbered classes are taken to run from negative to positive.
        labels = {index: name.removeprefix("LABEL_") for index, name in model.config.id2label.items()}
        window_size = min(_LONGEST_WINDOW, tokenizer.model_max_length)
        self.config = PlainConfig(
            text_config=model.config, id2label=labels, problem_type=model.config.problem_type, window_size=window_size
        )

    @property
    def info(self) -> ModelInfo:
        """The classes and the window size."""
        return replace(task_info(self.config), batch_tokens=batch_tokens(self.model.device))

    def run(self, windows: Sequence[Window], *, effects: bool = False, opinions: bool = False) -> list[WindowOutput]:
        """Run windows as one batch or, if the classifier knows no padding, one by one."""
        with predicting(self.model):
            if self.model.config.pad_token_id is None:
                logits = torch.cat([self._logits([window]) for window in windows])
            else:
                logits = self._logits(windows)
        return [WindowOutput(probabilities=row) for row in probabilities_of(self.config, logits).cpu().numpy()]

    def _logits(self, windows: Sequence[Window]) -> torch.Tensor:
        padded = window_inputs(windows, self.config, self.model.device)
        inputs = {name: padded[name] for name in self.input_names}
        if self.pads_left:
            width = padded["input_ids"].shape[1]
            lengths = padded["attention_mask"].sum(-1, keepdim=True)
            places = (torch.arange(width, device=self.model.device) + lengths) % width
            inputs = {name: tensor.gather(1, places) for name, tensor in inputs.items()}
        return self.model(**inputs).logits


def load_stock_classifier(
    name: str, revision: str | None, device: torch.device
) -> tuple[StockBackend, PreTrainedTokenizerBase]:
    """A classifier's backend and its tokenizer, from safetensors and without remote code."""
    is_offline = is_cached_and_unreachable(name, revision)
    model = load_encoder(AutoModelForSequenceClassification, name, revision=revision, local_files_only=is_offline)
    if not any("ForSequenceClassification" in kind for kind in model.config.architectures or ()):
        raise InputError(f"'{name}' is not a trained classifier. `sentitrace train` makes one from an encoder.")
    tokenizer = load_tokenizer(name, revision, is_offline)
    if not tokenizer.is_fast:
        raise InputError(f"Words are aligned by offsets, which the tokenizer of '{name}' lacks.")
    return StockBackend(model.to(device), tokenizer), tokenizer
