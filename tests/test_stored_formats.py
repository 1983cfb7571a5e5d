"""Each folder under checkpoints/ is a model as a release saved it, with what it gave then. Never regenerate one."""

import json
from pathlib import Path

import pytest
from nearly import nearly

import sentitrace
from sentitrace.configuration.configuration_base import FORMAT_VERSION

CHECKPOINTS = Path(__file__).parent / "checkpoints"
STORED = sorted(path.parent for path in CHECKPOINTS.glob("*/*/expected.jsonl"))


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def test_a_stored_model_gives_what_it_gave(folder, monkeypatch):
    # An adapter names its base encoder, here a folder beside it.
    monkeypatch.chdir(folder.parent)
    expected = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    texts = [{"text": row["text"], "text_pair": row.pop("text_pair", None)} for row in expected]
    results = sentitrace.load(folder, device="cpu")(texts)
    config = json.loads((folder / "config.json").read_text())
    # These were stored before a TraceNet without fitted effects warned of its weights.
    is_unfitted = config["model_type"] == "tracenet" and not config.get("effect_head_size")
    for result, row in zip(results, expected, strict=True):
        stored = sentitrace.Explanation.from_dict(row)
        gained = ["untrained_weights"] if is_unfitted and result.words else []
        assert result.warning_codes == gained + stored.warning_codes
        assert stored.confidence == nearly(result.confidence, 1e-4)
        assert len(result.warnings) == len(gained) + len(row.pop("warnings"))
        row.pop("warning_codes", None)
        assert {name: result.to_dict()[name] for name in row} == nearly(row, 1e-4)


def test_every_format_version_has_both_models():
    versions = range(1, FORMAT_VERSION + 1)
    assert {CHECKPOINTS / f"v{number}" / kind for number in versions for kind in ("tracenet", "sentibert")} <= {*STORED}
