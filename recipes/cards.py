"""Writes the shipped models' cards, from the models and their recorded results."""

import json
import re
from pathlib import Path

from sentitrace.hub.cards import Provenance, write_card
from sentitrace.loading.models import SHIPPED, load_model

ROOT = Path(__file__).parents[1]
SST_MEASURES = ("accuracy", "phrase_accuracy", "bracket_f1")


def _recorded(name: str) -> dict[str, dict[str, float]]:
    return json.loads((ROOT / "benchmarks" / "accuracy" / "results" / f"{name}.json").read_text())["results"]


def _language_limit(name: str) -> str:
    if not name.endswith("multilingual"):
        return "It knows only English."
    accuracies = _recorded(f"languages-{name}")["two_way"]
    mean = accuracies.pop("mean")
    return (
        "Its trees were learned from English alone, so its phrases in other languages are rough. On review sentences "
        f"in {len(accuracies)} languages, it finds the side of {mean:.0%}, and of {min(accuracies.values()):.0%} in "
        "the worst. Its topics are in English."
    )


def provenance(name: str) -> Provenance:
    """A shipped model's. The table of its training data is the manual's."""
    results = _recorded(f"accuracy-{name}")
    manual = (ROOT / "docs" / "models.md").read_text(encoding="utf-8")
    (data,) = re.findall(r"\| Source \|.*?(?=\n\n`neutral` covers)", manual, re.DOTALL)
    (marked,) = re.findall(r"Each opinion head is fitted.*?(?=\n\n`recipes/prepare_opinions)", manual, re.DOTALL)
    sst: dict[str, float] = {key: results["sst"][key] for key in SST_MEASURES if key in results["sst"]}
    scores = {("stanfordnlp/sst", "SST-5", "test"): sst}
    for number in (1, 2):
        split = f"held-out part of round {number} dev"
        accuracy = results[f"dynasent_r{number}"]["three_way"]
        scores["dynabench/dynasent", "DynaSent", split] = {"three_way_accuracy": accuracy}
    wrong = 1 - results["dynasent_r2"]["three_way"]
    limits = [
        _language_limit(name),
        "`neutral` covers both a mixed opinion and none.",
        f"On sentences written to fool a model (DynaSent round 2), it gets {wrong:.0%} wrong.",
    ]
    if name.endswith("mini"):
        limits.append("Its encoder has no emoji, so it cannot read them.")
    default = "python recipes/shipped.py sentibert-roberta DATA --bf16 --use_cpu --processes 2"
    own = f"python recipes/shipped.py {name} DATA --bf16 --use_cpu"
    command = {"sentibert-roberta": default, "tracenet-roberta": f"{default}\n{own}"}.get(name, own)
    return Provenance(
        data=f"{data}\n\n{marked}",
        command=command,
        license="apache-2.0",
        datasets=["stanfordnlp/sst", "dynabench/dynasent"],
        scores=scores,
        limits=limits,
    )


if __name__ == "__main__":
    for shipped in SHIPPED:
        folder = ROOT / "model_cards" / shipped
        folder.mkdir(exist_ok=True)
        write_card(folder, f"org/{shipped}", *load_model(shipped), provenance(shipped))
