"""The handler that Inference Endpoints run. It is copied into each repository, and needs no sentitrace."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, TypeGuard

from transformers import pipeline

MAX_TEXTS = 1000
BATCH_SIZE = 32

JsonObject = dict[str, Any]


def _is_list_of_texts(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_text_or_pair(value: object) -> bool:
    if isinstance(value, dict):
        return value.keys() == {"text", "text_pair"} and _is_list_of_texts(list(value.values()))
    return isinstance(value, str)


def _read_texts(inputs: object) -> list[object]:
    texts = inputs if isinstance(inputs, list) else [inputs]
    if len(texts) > MAX_TEXTS or not all(map(_is_text_or_pair, texts)):
        raise ValueError(
            f'"inputs" must be a text, or a list of up to {MAX_TEXTS:,} texts. For a model of pairs, each is '
            '{"text": ..., "text_pair": ...}.'
        )
    return texts


def _read_parameters(parameters: object) -> JsonObject:
    if not isinstance(parameters, dict) or not _is_class_count(parameters.get("top_k")):
        raise ValueError('"parameters" must be an object, and its "top_k" null or a whole number from 1 up.')
    aspects = parameters.get("aspects")
    if aspects is not None and not _is_list_of_texts(aspects):
        raise ValueError('"aspects" must be a list of terms, such as ["battery"].')
    if not isinstance(parameters.get("exact"), bool | None):
        raise ValueError('"exact" must be true or false.')
    return parameters


def _is_class_count(value: object) -> bool:
    return value is None or (isinstance(value, int) and value > 0)


def _classes(result: JsonObject, count: int | None) -> list[JsonObject]:
    """A regression has only its value, and a blank text has nothing."""
    if not result["probabilities"]:
        return [{"label": result["label"], "score": result["score"]}]
    ranked = sorted(result["probabilities"].items(), key=lambda item: -item[1])
    return [{"label": label, "score": score} for label, score in ranked[:count]]


class EndpointHandler:
    """Serves the model in the folder `path`."""

    def __init__(self, path: str = ".") -> None:
        self.explain = pipeline("sentiment-explanation", path, trust_remote_code=True)

    def __call__(self, data: Mapping[str, object]) -> list[JsonObject] | list[list[JsonObject]]:
        """Answer {"inputs": text or texts} as the text-classification pipeline does, but for a text of any length.

        For a model of pairs, each text is {"text": ..., "text_pair": ...}. A blank text has a null label.
        These may stand under "parameters":

        - "top_k": how many classes to give, or null for all.
        - "explain": true gives each text's whole explanation.
        - "aspects": terms whose sentiment to find. It implies "explain".
        - "exact": true measures the words' effects by leaving out each one.
        """
        inputs = data.get("inputs")
        texts = _read_texts(inputs)
        parameters = _read_parameters(data.get("parameters") or {})
        if not texts:
            return []
        aspects = parameters.get("aspects")
        results = self.explain(texts, batch_size=BATCH_SIZE, aspects=aspects, exact=parameters.get("exact"))
        if parameters.get("explain") or aspects is not None:
            return results
        classes = [_classes(result, parameters.get("top_k", 1)) for result in results]
        if "top_k" in parameters and isinstance(inputs, list):
            return classes
        return list(chain.from_iterable(classes))
