"""Writes a model's card, with outputs and limits that come from running the model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

import jinja2
from huggingface_hub import EvalResult, ModelCard, ModelCardData
from transformers import PreTrainedTokenizerBase

from ..configuration.check_transformers import OLDEST_TRANSFORMERS
from ..configuration.configuration_base import SentiTraceConfig
from ..inference.explainer import Explainer
from ..inference.explanation import Explanation
from ..inference.notices import MISSING_PAIR
from ..modeling.modeling_base import SentiTracePreTrainedModel
from ..modeling.torch_backend import TorchBackend
from .identities import measure_shifts

CARD = "README.md"
PICTURE = "explanation.svg"
# A card's examples are never the user's own texts.
WIDGET_TEXTS = (
    "The plot is thin, but the two leads are a joy to watch.",
    "It stopped charging after a week.",
    "The shop opens at nine.",
)
_WIDGET_CLASSES = 10
_NAME_LINE = re.compile(r'^name = ".*"(?=  # this model\r?$)', re.MULTILINE)


@dataclass
class Provenance:
    """What a card cannot learn from the model itself.

    Attributes:
        data: Markdown on the training data, with its credit and terms.
        command: The command that rebuilds the model.
        datasets: The Hub ids of the training data.
        scores: For each data set's id, name and split, the measures on it.
        limits: More of them, a sentence each.
    """

    data: str = "Not recorded."
    command: str = ""
    license: str | None = None
    datasets: Sequence[str] = ()
    scores: Mapping[tuple[str, str, str], Mapping[str, float]] = field(default_factory=dict)
    limits: Sequence[str] = ()


def _widget_example(result: Explanation) -> dict[str, object]:
    ranked = sorted(result.probabilities.items(), key=lambda item: -item[1])
    # A regression has only its value.
    ranked = ranked or [(str(result.label), result.score or 0.0)]
    output = [{"label": label, "score": round(score, 3)} for label, score in ranked[:_WIDGET_CLASSES]]
    return {"text": result.text, "output": output}


def _eval_results(provenance: Provenance) -> list[EvalResult]:
    results = []
    for (dataset, title, split), scores in provenance.scores.items():
        for measure, value in scores.items():
            result = EvalResult("text-classification", dataset, title, measure, round(value, 4), dataset_split=split)
            results.append(result)
    return results


def _metadata(name: str, config: SentiTraceConfig, explainer: Explainer, provenance: Provenance) -> ModelCardData:
    return ModelCardData(
        model_name=name,
        pipeline_tag="text-classification",
        library_name="transformers",
        # Only an encoder from the Hub has a revision. The Hub refuses a path here.
        base_model=config.encoder_name if config.encoder_revision else None,
        datasets=list(provenance.datasets) or None,
        language=config.language or None,
        license=provenance.license,
        tags=["sentiment-analysis", "explainability", "sentitrace", config.model_type],
        eval_results=_eval_results(provenance) or None,
        widget=[_widget_example(result) for result in explainer(WIDGET_TEXTS)],
    )


def _plain(value: object) -> str:
    """Text that stays text in Markdown."""
    return re.sub(r"[\\`*_\[\]<>|]", r"\\\g<0>", " ".join(str(value).split()))


def _template() -> jinja2.Template:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["plain"] = _plain
    return environment.from_string(files(__package__).joinpath("card.md").read_text(encoding="utf-8"))


def write_card(
    folder: Path,
    repo_id: str,
    model: SentiTracePreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    provenance: Provenance,
) -> None:
    """Write the card and its picture."""
    explainer = Explainer(TorchBackend(model), tokenizer)
    title = repo_id.rpartition("/")[2]
    (example,) = explainer(WIDGET_TEXTS[:1])
    content = _template().render(
        metadata=_metadata(title, model.config, explainer, provenance).to_yaml(),
        title=title,
        config=model.config,
        example=example,
        warnings=[warning for warning in example.warnings if warning != MISSING_PAIR.text],
        provenance=provenance,
        shifts=measure_shifts(explainer),
        oldest=OLDEST_TRANSFORMERS,
    )
    ModelCard(rename_in_card(content, repo_id)).save(folder / CARD)
    (folder / PICTURE).write_text(example.to_svg(), encoding="utf-8")


def rename_in_card(content: str, name: str) -> str:
    """Point a card's usage example at another repository or folder. Anything else that its author wrote stays."""
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    return _NAME_LINE.sub(lambda _: f'name = "{quoted}"', content)
