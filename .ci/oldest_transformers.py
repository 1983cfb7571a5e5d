"""Loads exported models where only torch and the oldest supported transformers are installed.

Each argument is a model's folder. Its expected.jsonl holds what sentitrace gave for some texts.
"""

import json
import math
import sys
from importlib.util import find_spec
from pathlib import Path

import transformers

assert find_spec("sentitrace") is None
for folder in sys.argv[1:]:
    assert f"transformers>={transformers.__version__}," in Path(folder, "requirements.txt").read_text()
    transformers.AutoModel.from_pretrained(folder, trust_remote_code=True)
    processor = transformers.AutoProcessor.from_pretrained(folder, trust_remote_code=True)
    classify = transformers.pipeline("text-classification", folder, trust_remote_code=True)
    explain = transformers.pipeline("sentiment-explanation", folder, trust_remote_code=True)
    for expected in map(json.loads, Path(folder, "expected.jsonl").read_text().splitlines()):
        found = explain(expected["text"])
        assert math.isclose(found["polarity"], expected["polarity"], abs_tol=1e-4)
        for ours, theirs in zip(found["words"], expected["words"], strict=True):
            assert math.isclose(ours["effect"], theirs["effect"], abs_tol=1e-4)
        assert classify(expected["text"])[0]["label"] == expected["label"]
        assert len(processor(expected["text"])["word_spans"]) == len(expected["words"])
    print(f"{folder} loads on transformers {transformers.__version__}.")
