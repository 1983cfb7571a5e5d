"""The code behind the published tables."""

import json
import re
from pathlib import Path

import pytest
import torch
from designs import SCALES, SWEEPS, TABLES, Run, stand_in
from experiments import Laboratory
from replication import PAPERS, Replication, spread, verdict
from static_baselines import NETWORKS, build
from tables import fill

from sentitrace import TraceNetConfig

PAGES = sorted((Path(__file__).parents[1] / "docs").glob("*.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_tables_match_the_recorded_results(page):
    text = page.read_text(encoding="utf-8")
    assert fill(text) == text


@pytest.mark.parametrize("scale", SCALES.values(), ids=SCALES)
def test_a_runs_name_stands_for_one_recipe_and_every_quoted_row_has_a_run(scale):
    runs = [run for design in (TABLES | SWEEPS).values() for run in design(scale)]
    assert len({run.name(1) for run in runs}) == len(set(runs))
    cells = re.findall(r"'(?:\*|vectors)\.([\w-]+)'", str(PAPERS))
    assert set(cells) <= {run.variant for run in runs}


def test_a_shared_run_differs_from_its_stand_in_only_by_spelling_out_defaults():
    scale = SCALES["small"]
    runs = [run for sweep in SWEEPS.values() for run in sweep(scale) if stand_in(scale, run) != run]
    assert {run.variant: stand_in(scale, run).variant for run in runs} == scale.shared
    defaults = [
        f" --config_overrides {name}={getattr(TraceNetConfig, name)}"
        for name in ("masking_probability", "num_trace_layers", "aggregation")
    ]
    for run in runs:
        assert run.options.removeprefix(stand_in(scale, run).options) in ["", " --phrase_label_share 1", *defaults]


def test_a_verdict_needs_a_clear_difference():
    high, low = [0.60, 0.61, 0.62], [0.50, 0.51, 0.52]
    pairs = [(high, low), (low, high), (high, [0.5, 0.7]), (high, [])]
    assert [verdict(*pair, examples=1) for pair in pairs] == ["held", "did not hold", "within noise", "not run"]
    assert spread(high) == "61.0 ± 1.0 (3)"


@pytest.mark.parametrize(("is_correlation", "needed"), [(False, 189), (True, 374)])
def test_one_seed_is_judged_by_the_size_of_the_test_set(is_correlation, needed):
    # 1.96² × (0.6 × 0.4 + 0.5 × 0.5) / 0.1² is 188.2, and 1.96² × (0.64² + 0.75²) / 0.1² is 373.4.
    assert verdict([0.6], [0.5], needed - 1, is_correlation) == "within noise (one seed)"
    assert verdict([0.6], [0.5], needed, is_correlation) == "held (one seed)"


@pytest.mark.parametrize("name", NETWORKS)
@torch.no_grad()
def test_padding_changes_nothing_in_a_static_baseline(name):
    network = build(name, torch.randn(6, 4) * torch.arange(6)[:, None], 3).eval()
    torch.testing.assert_close(
        network(torch.tensor([[1, 2, 0, 0, 0], [3, 4, 5, 1, 2]]))[:1], network(torch.tensor([[1, 2]]))
    )


def test_a_run_is_recorded_once_and_reaches_the_table_and_the_plot(encoder, treebank, tmp_path, monkeypatch):
    for module in ("experiments", "recording"):
        monkeypatch.setattr(f"{module}.RESULTS", tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "sst").symlink_to(treebank)
    laboratory = Laboratory(SCALES["small"], tmp_path / "data", {}, ["--max_steps", "1"], tmp_path / "models")
    run = Run(
        "minilm", "layers-1", "sst5", str(encoder()), "--model_type tracenet --config_overrides num_trace_layers=1"
    )
    laboratory.finish(run, 7)
    monkeypatch.setattr(Laboratory, "scores", None)
    laboratory.finish(run, 7)
    recorded = json.loads((tmp_path / "small" / "sst5.minilm.layers-1.7.json").read_text())
    replication = Replication(SCALES["small"], tmp_path)
    assert replication.values("sst5", "minilm.layers-1", "accuracy") == [recorded["results"]["test"]["accuracy"]]
    accuracy = 100 * recorded["results"]["test"]["accuracy"]
    assert replication.sweeps("plot.svg")[1:3] == [
        ["masking probability", "", "not run"],
        ["[layers](plot.svg)", "minilm, sst5", f"1: {accuracy:.1f}"],
    ]
    assert replication.plot_sweeps(tmp_path / "plot.svg")
    assert "layers" in (tmp_path / "plot.svg").read_text()
