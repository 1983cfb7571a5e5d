"""A shipped model's card must say what the model and the recorded results say. `recipes/cards.py` rewrites it."""

import re
from importlib.resources import files

import pytest
from cards import provenance
from huggingface_hub import ModelCard

from sentitrace.hub.cards import write_card
from sentitrace.loading.models import SHIPPED, load_model

NUMBER = re.compile(r"\d+\.\d+")


@pytest.mark.shipped
@pytest.mark.parametrize("name", SHIPPED)
def test_a_card_has_not_drifted(name, tmp_path):
    write_card(tmp_path, f"org/{name}", *load_model(name), provenance(name))
    stored = ModelCard(files("sentitrace.model_cards").joinpath(name, "README.md").read_text(encoding="utf-8"))
    fresh = ModelCard.load(tmp_path / "README.md")
    assert stored.data.eval_results == fresh.data.eval_results != []
    assert (stored.data.pipeline_tag, stored.data.license) == ("text-classification", "apache-2.0")
    # Another processor may round a model's output the other way.
    for old, new, tolerance in [
        (stored.data.to_yaml(), fresh.data.to_yaml(), 0.0011),
        (stored.text, fresh.text, 0.011),
    ]:
        assert NUMBER.sub("", old) == NUMBER.sub("", new)
        assert [*map(float, NUMBER.findall(old))] == pytest.approx([*map(float, NUMBER.findall(new))], abs=tolerance)
