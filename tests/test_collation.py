import shutil

import pytest
import torch
from tiny import TREES
from transformers import AutoProcessor

from sentitrace import TreeCollator, TreeProcessor, read_penn
from sentitrace.tokenization_tree.lexicon import load_opinion_words


def test_a_batch_is_plain_tensors_padded_as_documented(processor):
    batch = TreeCollator(processor)([processor(read_penn(TREES[1])), {**processor("dull"), "label": 0, "text": "x"}])
    assert all(type(tensor) is torch.Tensor for tensor in batch.values())
    assert batch["labels"].tolist() == [-100, 0]
    assert batch["node_targets"].tolist() == [[2, 1, 2, 1, 2, 3, 3], [-100] * 7]
    assert batch["word_spans"][1].tolist() == [[1, 2], [0, 0], [0, 0], [0, 0]]
    assert (batch["node_spans"][1] == 0).all()
    assert (batch["node_children"][1] == -1).all()


def test_a_tree_is_read_as_its_typed_text(processor):
    tree, text = processor(read_penn(TREES[1])), processor("isn't very good")
    assert (tree.input_ids, tree.word_spans) == (text.input_ids, text.word_spans)


def test_opinion_words_weigh_more_in_all_their_subwords(processor):
    batch = TreeCollator(processor, ["Lovely"])([processor("the lovely film"), processor("love")])
    expected = torch.tensor([[0, 0.15, 0.2, 0.2, 0.15, 0], [0, 0.15, 0, 0, 0, 0]])
    torch.testing.assert_close(batch["mask_weights"], expected)


def test_a_long_text_adds_a_window_dimension(processor):
    batch = TreeCollator(processor)([{**processor("It is good. " * 40), "label": 1}, {**processor("bad"), "label": 0}])
    assert batch["input_ids"].shape == (2, 3, 62)
    assert batch["attention_mask"].sum(-1).tolist() == [[62, 62, 42], [3, 0, 0]]


def test_unready_rows_are_told_the_missing_step(processor):
    with pytest.raises(ValueError, match="Process it first"):
        TreeCollator(processor)([{"text": "good"}])
    with pytest.raises(ValueError, match="label2id"):
        TreeCollator(processor)([{**processor("good"), "label": "positive"}])


@pytest.mark.parametrize(
    "content",
    [
        "; a comment\r\n\r\nnaïve\r\nGrim\r\n".encode("latin-1"),
        "\ufeffterm\tvalence\tscore\nnaïve\tnegative\t-0.5\ngrim\tnegative\t-1\ntable\tneutral\t0\n".encode(),
        "# POS\tID\na\t01\t0\t0.5\tnaïve#1 grim#2\tgloss\nn\t02\t0\t0\ttable#1\tgloss\n\t\t\t\t#\t\n".encode(),
    ],
    ids=["list", "terms", "synsets"],
)
def test_lexicons_are_read_in_each_format(tmp_path, content):
    (tmp_path / "lexicon").write_bytes(content)
    assert load_opinion_words(tmp_path / "lexicon") == {"naïve", "grim"}


def test_real_lexicons_are_read(data_dir):
    words = load_opinion_words(data_dir / "lexicons" / "sentiwordnet_3.0_head200.txt")
    assert {"able", "unable"} <= words
    assert "dorsal" not in words
    assert {"able", "awful"} <= load_opinion_words(data_dir / "lexicons" / "sentiwordnet_terms.tsv")


@pytest.mark.parametrize("is_zipped", [False, True])
def test_nltk_has_sentiwordnet_or_the_error_says_how_to_get_it(processor, tmp_path, monkeypatch, is_zipped):
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    with pytest.raises(FileNotFoundError, match=r"nltk\.downloader sentiwordnet"):
        TreeCollator(processor, "sentiwordnet")
    folder = tmp_path / "corpora" / "sentiwordnet"
    folder.mkdir(parents=True)
    (folder / "SentiWordNet_3.0.0.txt").write_text("a\t01\t0.5\t0\tfine#1\tgloss\n")
    if is_zipped:
        shutil.make_archive(folder, "zip", folder.parent, folder.name)
        shutil.rmtree(folder)
    assert TreeCollator(processor, "sentiwordnet").opinion_words == {"fine"}


def test_a_processor_saved_alone_loads_with_auto_processor(processor, tmp_path):
    TreeProcessor(processor.tokenizer, 20).save_pretrained(tmp_path)
    loaded = AutoProcessor.from_pretrained(tmp_path)
    assert (type(loaded), loaded.window_size) == (TreeProcessor, 20)
    assert loaded(["good film", "bad"]) == processor(["good film", "bad"])
