"""The code behind the published tables."""

import json
import re
import runpy
import shlex
import sys
from importlib.machinery import ModuleSpec
from itertools import chain, pairwise

import pytest
import torch
from tiny import TREES
from torch.nn.utils.rnn import pad_sequence

from benchmarks.papers.designs import SWEEPS, TABLES, stand_in
from benchmarks.papers.experiments import Laboratory
from benchmarks.papers.fitting import LSTM_SIZE
from benchmarks.papers.replication import Replication
from benchmarks.papers.runs import SCALES, Run
from benchmarks.papers.static_baselines import NETWORKS, build
from benchmarks.papers.tables import PAPERS, plot_sweeps, spread, sweeps
from benchmarks.papers.tree_baselines import TREE_NETWORKS, Row, build_on_trees, node_logits
from benchmarks.papers.verdicts import verdict
from benchmarks.recorded import Recorded
from benchmarks.recording import record
from benchmarks.tables import FIGURE, PAGES, ROOT, TABLE, fill
from sentitrace import TraceNetConfig, read_penn

README = ROOT / "README.md"


def programs():
    modules = []
    for path in sorted((ROOT / "benchmarks").rglob("*.py")):
        if '__name__ == "__main__"' in path.read_text(encoding="utf-8"):
            modules.append(".".join(path.relative_to(ROOT).with_suffix("").parts))
    return modules


def all_runs(designs, scale):
    return list(chain.from_iterable(design(scale) for design in designs.values()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_tables_and_figures_match_the_recorded_results(page):
    text = page.read_text(encoding="utf-8")
    assert fill(text) == text


@pytest.mark.parametrize("pattern", [TABLE, FIGURE], ids=["table", "figure"])
def test_a_number_that_drifts_in_the_readme_is_put_right(pattern):
    text = README.read_text(encoding="utf-8")
    drifted = pattern.sub(lambda match: re.sub(r"\d", "0", match[0]), text)
    assert drifted != text
    assert fill(drifted) == text


@pytest.mark.parametrize("heading", ["Figures", "Limits"])
def test_the_readme_has_no_figure_but_the_generated_ones(heading):
    section = README.read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].partition("\n## ")[0]
    prose = FIGURE.sub("", TABLE.sub("", section))
    assert re.findall(r"\d+\.\d+|\d+ times|\d+ ?%", prose) == []


@pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")
@pytest.mark.parametrize("module", programs())
def test_a_benchmark_shows_its_help(module, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [module, "--help"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module(module, run_name="__main__")
    assert capsys.readouterr().out.startswith("usage:")


def test_every_recorded_or_documented_command_names_a_benchmark():
    named = set()
    for path in (ROOT / "benchmarks").rglob("*.json"):
        python, option, module, *_ = shlex.split(json.loads(path.read_text())["command"])
        assert (python, option) == ("python", "-m"), path
        named.add(module)
    for page in PAGES:
        named.update(re.findall(r"python -m (benchmarks[\w.]*\w)", page.read_text(encoding="utf-8")))
    assert named
    assert named <= set(programs())


def test_a_result_is_recorded_with_the_command_as_it_was_typed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "__spec__", ModuleSpec("benchmarks.speed.int8", None))
    monkeypatch.setattr(sys, "argv", ["/checkout/benchmarks/speed/int8.py", "my model"])
    record(tmp_path, "trial", 1, {"test": {"accuracy": 0.123456, "errors": 0}})
    assert json.loads((tmp_path / "trial.json").read_text())["command"] == "python -m benchmarks.speed.int8 'my model'"
    recorded = Recorded.load(tmp_path, "trial")
    assert [recorded.get(f"test/{name}") for name in ("accuracy", "errors", "absent/deeper")] == [0.1235, 0, None]


@pytest.mark.parametrize("scale", ["small", "paper"])
def test_a_runs_name_stands_for_one_recipe_and_every_quoted_row_has_a_run(scale):
    runs = all_runs(TABLES | SWEEPS, SCALES[scale])
    assert len({run.name(1) for run in runs}) == len(set(runs))
    cells = re.findall(r"'(?:\*|vectors)\.([\w-]+)'", str(PAPERS))
    assert set(cells) <= {run.variant for run in runs}


def test_a_shared_run_differs_from_its_stand_in_only_by_spelling_out_defaults():
    scale = SCALES["small"]
    runs = [run for run in all_runs(SWEEPS, scale) if stand_in(scale, run) != run]
    assert {run.variant: stand_in(scale, run).variant for run in runs} == scale.shared
    defaults = [
        f" --config_overrides {name}={getattr(TraceNetConfig, name)}"
        for name in ("masking_probability", "num_trace_layers", "aggregation")
    ]
    for run in runs:
        assert run.options.removeprefix(stand_in(scale, run).options) in ["", " --phrase_label_share 1", *defaults]


def test_a_verdict_needs_a_clear_difference():
    high = [0.60, 0.61, 0.62]
    low = [0.50, 0.51, 0.52]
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


@torch.no_grad()
def test_the_gumbel_tree_lstm_merges_as_a_loop_over_all_candidates_does():
    torch.manual_seed(0)
    network = build("gumbel-tree-lstm", torch.randn(10, 4), 3).eval()
    texts = [torch.randint(1, 10, (length,)) for length in (3, 8, 1, 8, 2)]
    for ids, logits in zip(texts, network(pad_sequence(texts, batch_first=True)), strict=True):
        nodes = list(network.leaf(network.words(ids)))
        while len(nodes) > 1:
            parents = [network.compose(left, right) for left, right in pairwise(nodes)]
            best = int(network.score(torch.stack(parents)).argmax())
            nodes[best : best + 2] = [parents[best]]
        torch.testing.assert_close(logits, network.classifier(nodes[0][:LSTM_SIZE]))


def test_the_labels_teach_the_gumbel_tree_lstm_its_trees():
    network = build("gumbel-tree-lstm", torch.randn(10, 4), 3)
    network(torch.tensor([[1, 2, 3, 4], [5, 6, 7, 0]])).square().sum().backward()
    assert network.query.weight.grad.any()


@pytest.mark.parametrize("name", TREE_NETWORKS)
@torch.no_grad()
def test_a_baseline_on_trees_reads_each_tree_as_it_would_alone(name):
    network = build_on_trees(name, torch.randn(10, 4), 3).eval()
    rows = []
    for tree in map(read_penn, TREES):
        rows.append(Row(tree, torch.arange(len(tree.words)) + 1, torch.tensor(tree.children), torch.zeros(0)))
    for row, logits in zip(rows, node_logits(network, rows), strict=True):
        torch.testing.assert_close(logits[: len(row.children)], node_logits(network, [row])[0])


@torch.no_grad()
def test_the_recursive_network_follows_its_equation():
    network = build_on_trees("recursive", torch.randn(10, 4), 3).eval()
    tree = read_penn(TREES[0])
    ids = torch.arange(len(tree.words)) + 1

    def state(node):
        if node % 2 == 0:
            return network.leaf(network.words(ids[node // 2])).tanh()
        return network.compose(torch.cat([state(child) for child in tree.children[node]])).tanh()

    expected = torch.stack([network.classifier(state(node)) for node in range(len(tree.spans))])
    torch.testing.assert_close(network(ids[None], torch.tensor([tree.children]))[0], expected)


def test_each_share_of_the_labels_is_fine_tuned_with_that_share():
    tuned = [
        run for run in SWEEPS["label_share"](SCALES["paper"]) if run.variant == "share-0.3" and run.encoder == "bert"
    ]
    assert [run.start for run in tuned[1:]] == [tuned[0]] * 3
    assert {run.task: "--phrase_label_share 0.3" in run.options for run in tuned} == {
        "sst-phrase": True,
        "sst5": True,
        "sst3": True,
        "twitter": False,
    }


def test_a_run_is_recorded_once_and_reaches_the_table_and_the_plot(encoder, treebank, tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "sst").symlink_to(treebank)
    laboratory = Laboratory(SCALES["small"], tmp_path / "data", {}, ["--max_steps", "1"], tmp_path / "models", tmp_path)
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
    assert sweeps(replication, "plot.svg")[1:3] == [
        ["masking probability", "", "not run"],
        ["[layers](plot.svg)", "minilm, sst5", f"1: {accuracy:.1f}"],
    ]
    assert plot_sweeps(replication, tmp_path / "plot.svg")
    assert "layers" in (tmp_path / "plot.svg").read_text()
