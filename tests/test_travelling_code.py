import subprocess
import sys
from pathlib import Path

import pytest
from nearly import nearly
from tiny import TEXTS, make_model
from transformers import pipeline
from without_sentitrace import run_without_sentitrace

import sentitrace
from sentitrace.configuration.checkpoint_code import BASELINE_MODULES, TRAVELLING_PACKAGES

TEXTS = [*TEXTS, "", "It is good. " * 40]
LOAD_AND_SAVE_AGAIN = """
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoProcessor, pipeline
trust, result = {"trust_remote_code": True}, {}
for kind, folder in data["folders"].items():
    assert AutoConfig.from_pretrained(folder, **trust).model_type == kind
    AutoModel.from_pretrained(folder, **trust).save_pretrained(kind)
    AutoProcessor.from_pretrained(folder, **trust).save_pretrained(kind)
    model = AutoModelForSequenceClassification.from_pretrained(kind, **trust)
    inputs = AutoProcessor.from_pretrained(kind, **trust)(data["texts"], return_tensors="pt")
    explain = pipeline("sentiment-explanation", kind, device="cpu", **trust)
    result[kind] = {
        "scores": model(**inputs).logits.softmax(-1).amax(-1).tolist(),
        "stock": pipeline("text-classification", kind, **trust)("dull")[0],
        "options": explain(data["texts"][1], aspects=data["aspects"][kind], exact=True),
        "single": [explain(text) for text in data["texts"]],
        "batched": explain(data["texts"], batch_size=len(data["texts"])),
    }
"""
RUN_ONE_MODEL = """
from transformers import AutoModel, AutoProcessor
inputs = AutoProcessor.from_pretrained(data, trust_remote_code=True)("good", return_tensors="pt")
result = AutoModel.from_pretrained(data, trust_remote_code=True)(**inputs).logits[0].tolist()
"""
LOAD_ON_VERSION_4 = """
from transformers import AutoConfig
# Version 4 lacks this name, so the check must come before any module that imports it.
sys.modules["transformers"]._class_to_module.pop("PreTrainedConfig")
try:
    result = AutoConfig.from_pretrained(data, trust_remote_code=True).model_type
except ImportError as error:
    result = str(error)
"""


def test_checkpoints_load_and_save_again_without_the_package(checkpoints, tmp_path):
    folders = {kind: str(folder) for kind, folder in checkpoints.items()}
    aspects = {"sentibert": ["soups"], "tracenet": []}
    data = {"folders": folders, "texts": TEXTS, "aspects": aspects}
    results = run_without_sentitrace(LOAD_AND_SAVE_AGAIN, data, tmp_path)
    for kind, folder in checkpoints.items():
        analyzer, remote = sentitrace.load(tmp_path / kind, device="cpu"), results[kind]
        for ours, theirs in zip(analyzer(TEXTS), remote["batched"], strict=True):
            assert theirs["probabilities"] == pytest.approx(ours.probabilities, abs=1e-5)
            assert [node["children"] for node in theirs["phrases"]] == [node.children for node in ours.phrases]
        assert [result["label"] for result in remote["single"]] == [result.label for result in analyzer(TEXTS)]
        assert remote["scores"][-1] == pytest.approx(analyzer(TEXTS[-1]).score, abs=1e-5)
        assert remote["stock"]["score"] == pytest.approx(analyzer("dull").score, abs=1e-5)
        assert remote["options"] == nearly(analyzer(TEXTS[1], aspects[kind], exact=True).to_dict())
        assert len(remote["options"]["aspects"]) == len(aspects[kind])
        for file in folder.glob("*.py"):
            assert (tmp_path / kind / file.name).read_text() == file.read_text()


def test_a_checkpoint_says_that_transformers_is_too_old(checkpoints, tmp_path):
    # The process starts in this folder, so it finds this record before that of the real transformers.
    (tmp_path / "transformers-4.51.0.dist-info").mkdir()
    (tmp_path / "transformers-4.51.0.dist-info" / "METADATA").write_text("Name: transformers\nVersion: 4.51.0\n")
    message = run_without_sentitrace(LOAD_ON_VERSION_4, str(checkpoints["tracenet"]), tmp_path)
    assert "transformers>=5.4.0 is required" in message
    assert "found transformers==4.51.0" in message


def test_the_custom_pipeline_agrees_with_load(checkpoint, tmp_path_factory, monkeypatch, caplog):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path_factory.getbasetemp()))
    explain = pipeline("sentiment-explanation", str(checkpoint), trust_remote_code=True, device="cpu")
    analyzer = sentitrace.load(checkpoint, device="cpu")
    assert explain(TEXTS) == [analyzer(text).to_dict() for text in TEXTS]
    assert explain(TEXTS, batch_size=len(TEXTS)) == [result.to_dict() for result in analyzer(TEXTS)]
    assert "Ignoring" not in caplog.text
    explain("good", aspect="soup")
    assert "Ignoring aspect" in caplog.text


def test_a_checkpoint_carries_every_travelling_module_but_the_baselines(checkpoints):
    packages = [sys.modules[f"sentitrace.{name}"] for name in TRAVELLING_PACKAGES]
    names = {file.stem for package in packages for file in Path(package.__file__).parent.glob("[!_]*.py")}
    assert names - {file.stem for file in checkpoints["sentibert"].glob("*.py")} == set(BASELINE_MODULES)


def test_a_baseline_carries_its_own_code(encoder, processor, tmp_path):
    model = make_model("sentibert", encoder(), composition="gcn")
    model.save_pretrained(tmp_path / "gcn")
    processor.save_pretrained(tmp_path / "gcn")
    logits = run_without_sentitrace(RUN_ONE_MODEL, str(tmp_path / "gcn"), tmp_path)
    assert logits == pytest.approx(model(**processor("good", return_tensors="pt")).logits[0].tolist(), abs=1e-5)


@pytest.mark.parametrize(
    "imports",
    [
        "import sentitrace",
        "import transformers, sentitrace",
        "import sentitrace, peft",
        "import sentitrace.modeling.cky",
        "from sentitrace import TreeProcessor",
    ],
)
def test_models_are_registered_in_any_order_of_imports(imports):
    check = "from transformers import AutoConfig, PROCESSOR_MAPPING;"
    check += "print(PROCESSOR_MAPPING[type(AutoConfig.for_model('tracenet'))].__name__)"
    done = subprocess.run([sys.executable, "-c", f"{imports}; {check}"], capture_output=True, text=True)
    assert done.stdout.strip() == "TreeProcessor", done.stderr
