"""The work that `predict` and `report` spare themselves."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from written_model import WrittenModel, explain, score

from sentitrace import Explanation
from sentitrace.prediction import job, repeats
from sentitrace.prediction.engines import local_engine
from sentitrace.prediction.job import PredictionJob
from sentitrace.tables import chunks

TEXTS = ["good", "good", "awful", "good", "Good", "awful", "", "poor", "", "superb", "good", "poor"]
ROWS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]
RUN_AND_LIST_MODULES = """
import sys
from pathlib import Path
from written_model import score
from sentitrace.cli import main
folder, output = Path(sys.argv[1]), sys.argv[2]
rows = [{"text": "The wifi is poor."}]
score(folder, rows, "out.csv", opinions=folder / "opinions.csv")
score(folder, rows, "out.jsonl")
try:
    main(["report", str(folder / output), "-o", str(folder / "again.html")])
finally:
    print(*sys.modules)
"""


class Noting(WrittenModel):
    """Notes what it is asked, and is interrupted at the text `last`."""

    def __init__(self, last=None):
        self.last = last
        self.texts = []
        self.briefs = set()

    def __call__(self, texts, terms, brief):
        first_texts = [passage.text for passage in texts]
        if self.last in first_texts:
            raise KeyboardInterrupt
        self.texts += first_texts
        self.briefs.add(brief)
        return super().__call__(texts, terms, brief)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)


def has_every_result(path):
    results = [Explanation.from_dict(json.loads(line)) for line in path.read_text().splitlines()]
    return results == list(map(explain, TEXTS))


def test_a_repeated_text_is_scored_once_across_chunks(tmp_path):
    model = Noting()
    assert has_every_result(score(tmp_path, ROWS, model=model))
    assert model.texts == list(dict.fromkeys(TEXTS))


def test_repeats_are_known_after_an_interruption(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        score(tmp_path, ROWS, model=Noting(last="poor"))
    model = Noting()
    assert has_every_result(score(tmp_path, ROWS, model=model))
    assert model.texts == ["poor", "superb"]


def test_a_forgotten_text_is_scored_again(tmp_path, monkeypatch):
    monkeypatch.setattr(repeats, "REMEMBERED_TEXTS", 2)
    model = Noting()
    assert has_every_result(score(tmp_path, ROWS, model=model))
    assert model.texts == ["good", "awful", "Good", "awful", "", "poor", "superb", "good", "poor"]


def test_an_engine_may_read_every_chunk_before_it_answers(tmp_path):
    def eager(chunks, terms, brief):
        return local_engine(WrittenModel())(list(chunks), terms, brief)

    score(tmp_path, ROWS)
    PredictionJob(tmp_path / "reviews.csv", tmp_path / "eager.jsonl").run(WrittenModel(), eager)
    assert has_every_result(tmp_path / "eager.jsonl")


def test_trees_are_built_only_for_what_shows_them_and_the_table_is_the_same(tmp_path):
    flat, with_report = Noting(), Noting()
    rows = [{"text": "The wifi is awful, but the bass is superb."}]
    table = score(tmp_path, rows, "flat.csv", flat, report=None).read_bytes()
    assert score(tmp_path, rows, "other.csv", with_report).read_bytes() == table
    assert (flat.briefs, with_report.briefs) == ({True}, {False})


@pytest.mark.parametrize(("seconds", "is_advised", "lines"), [(0, True, 1), (0, False, 0), (1e9, True, 0)])
def test_only_a_long_run_on_torch_advises_onnx_and_only_once(tmp_path, monkeypatch, caplog, seconds, is_advised, lines):
    monkeypatch.setattr(job, "LONG_RUN_SECONDS", seconds)
    score(tmp_path, ROWS)
    PredictionJob(tmp_path / "reviews.csv", tmp_path / "out.csv").run(WrittenModel(), advises_onnx=is_advised)
    assert caplog.text.count("--backend onnx") == lines


@pytest.mark.parametrize(("output", "needed"), [("out.jsonl", set()), ("out.parquet", {"pyarrow"})])
def test_a_job_imports_no_heavy_library_that_its_formats_do_not_need(tmp_path, output, needed):
    score(tmp_path, ROWS, "out.parquet")
    program = [sys.executable, "-c", RUN_AND_LIST_MODULES, tmp_path, output]
    done = subprocess.run(program, capture_output=True, text=True, cwd=Path(__file__).parent, check=True)
    heavy = {"torch", "transformers", "datasets", "pandas", "pyarrow", "sklearn", "scipy", "xlsxwriter", "openpyxl"}
    assert heavy.intersection(done.stdout.split()) == needed
