"""The custom pipeline, `pipeline("sentiment-explanation", model, trust_remote_code=True)`."""

import logging
from collections.abc import Iterable
from typing import Any

from transformers import Pipeline

from ..tokenization_tree.texts import as_list, is_one_text

logger = logging.getLogger(__name__)

_Parameters = dict[str, object]


class ExplanationPipeline(Pipeline):
    """Gives `Explanation.to_dict()` for each text. It takes `aspects` and `exact`, as `Analyzer` does."""

    _load_tokenizer = True
    _load_processor = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False

    def _sanitize_parameters(
        self, aspects: Iterable[str] | None = None, exact: bool | None = None, **others: object
    ) -> tuple[_Parameters, _Parameters, _Parameters]:
        if others:
            logger.warning("Ignoring %s: this pipeline takes aspects and exact.", ", ".join(sorted(others)))
        options: _Parameters = {}
        if aspects is not None:
            options["aspects"] = as_list(aspects)
        if exact is not None:
            options["exact"] = exact
        return {}, options, {}

    def preprocess(self, text: object) -> dict[str, object]:
        """Pass the text on whole: a text may have many windows, which the pipeline's own batching cannot pad."""
        return {"text": text}

    def _forward(self, inputs: dict[str, object], **options: object) -> dict[str, object]:
        texts = inputs["text"]
        results = self.model._explain(as_list(texts), self.tokenizer, **options)
        return {"explanation": results[0] if is_one_text(texts) else results}

    def postprocess(self, outputs: dict[str, Any]) -> dict[str, object]:
        """Turn the explanation into plain values."""
        return outputs["explanation"].to_dict()
