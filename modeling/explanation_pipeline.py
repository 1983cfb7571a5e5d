"""The custom pipeline, `pipeline("sentiment-explanation", model, trust_remote_code=True)`."""

from typing import Any

from transformers import Pipeline

from ..tokenization_tree.processing_tree import is_one_text


class ExplanationPipeline(Pipeline):
    """Gives `Explanation.to_dict()` for each text."""

    _load_tokenizer = True
    _load_processor = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, {}, {}

    def preprocess(self, text: object) -> dict[str, object]:
        """Pass the text on whole: a text may have many windows, which the pipeline's own batching cannot pad."""
        return {"text": text}

    def _forward(self, inputs: dict[str, Any]) -> dict[str, Any]:
        texts = inputs["text"]
        results = self.model._explain([texts] if is_one_text(texts) else texts, self.tokenizer)
        return {"explanation": results[0] if is_one_text(texts) else results}

    def postprocess(self, outputs: dict[str, Any]) -> dict[str, Any]:
        """Turn the explanation into plain values."""
        return outputs["explanation"].to_dict()
