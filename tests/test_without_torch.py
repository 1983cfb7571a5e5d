"""What must work in a process that cannot import torch or transformers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

BLOCK = 'import sys; sys.modules.update(dict.fromkeys(["torch", "transformers"]))\n'
EXPLAIN = """
import json
from stand_in_backend import CountingBackend, WordTokenizer
from sentitrace import Explanation
from sentitrace.inference.explainer import Explainer
explain = Explainer(CountingBackend(), WordTokenizer())
results = explain(["the soup is good", "", "it is bad, so bad. a good one."], ["soups"], exact=True)
assert all(Explanation.from_dict(result.to_dict()).to_svg() == result.to_svg() for result in results)
print(json.dumps([result.to_dict() for result in results]))
"""


def run(code):
    done = subprocess.run(
        [sys.executable, "-c", BLOCK + code], capture_output=True, text=True, cwd=Path(__file__).parent
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_inference_runs_on_a_stand_in_backend():
    short, blank, long = json.loads(run(EXPLAIN))
    assert (short["label"], short["polarity"], short["confidence"]) == ("yes", 0.25, 0.625)
    assert [word["effect"] for word in short["words"]] == [0, 0, 0, 0.25]
    assert [(aspect["start"], aspect["polarity"]) for aspect in short["aspects"]] == [(4, 0.25)]
    assert blank["warning_codes"] == ["blank_text"]
    assert [sentence["polarity"] for sentence in long["sentences"]] == [-0.5, 0.25]
    assert long["polarity"] == pytest.approx((7 * -0.5 + 4 * 0.25) / 11)


@pytest.mark.parametrize("command", [[], ["predict"], ["train"]], ids=str)
def test_help_is_shown(command):
    assert "--" in run(f"from sentitrace.cli import main; main({[*command, '--help']})")
