"""The handler that Inference Endpoints run. It is copied into each repository, and needs no sentitrace."""

from typing import Any

from transformers import pipeline

MAX_TEXTS = 1000
BATCH_SIZE = 32


def _classes(explanation: dict[str, Any], count: int | None) -> list[dict[str, Any]]:
    ranked = sorted(explanation["probabilities"].items(), key=lambda item: -item[1]) or [(None, None)]
    return [{"label": label, "score": score} for label, score in ranked[:count]]


class EndpointHandler:
    """Serves the model in the folder `path`."""

    def __init__(self, path: str = ".") -> None:
        self.explain = pipeline("sentiment-explanation", path, trust_remote_code=True)

    def __call__(self, data: dict[str, Any]) -> list[Any]:
        """Answer {"inputs": text or texts} as the text-classification pipeline does, but for a text of any length.

        Under "parameters", "top_k" asks for that many classes, or all if null, and "explain": true for each text's
        whole explanation. A blank text has a null label.
        """
        inputs, parameters = data.get("inputs"), data.get("parameters") or {}
        texts = [inputs] if isinstance(inputs, str) else inputs
        if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts) and len(texts) <= MAX_TEXTS):
            raise ValueError(f'"inputs" must be a text, or a list of up to {MAX_TEXTS:,} texts.')
        count = parameters.get("top_k", 1) if isinstance(parameters, dict) else 0
        if count is not None and not (isinstance(count, int) and count > 0):
            raise ValueError('"parameters" must be an object, and its "top_k" null or a whole number from 1 up.')
        results = self.explain(texts, batch_size=BATCH_SIZE) if texts else []
        if parameters.get("explain"):
            return results
        classes = [_classes(result, count) for result in results]
        return classes if "top_k" in parameters and texts is inputs else [item for own in classes for item in own]
