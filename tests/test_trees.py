import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentitrace import Tree, read_penn, write_penn
from sentitrace.tokenization_tree.detokenization import join_words
from sentitrace.tokenization_tree.penn import MAX_TREE_DEPTH, read_penn_lines

pieces = st.sampled_from([*"ab()/\\*-_é\xa0", "-LRB-", "-RSB-", "LRB", "``"])
leaves = st.lists(pieces, min_size=1, max_size=4).map("".join)


@st.composite
def trees(draw):
    words = draw(st.lists(leaves, min_size=1, max_size=9))
    labels, spans = {}, [(0, len(words))]
    while spans:
        start, end = span = spans.pop()
        labels[span] = draw(st.sampled_from([None, "0", "4", "good"]))
        if end - start > 1:
            split = draw(st.integers(start + 1, end - 1))
            spans += [(start, split), (split, end)]
    return Tree.from_spans(words, labels)


def test_nodes_are_numbered_from_left_to_right():
    tree = read_penn("(1 (2 not) (4 (2 very) (3 good)))")
    assert tree.words == ("not", "very", "good")
    assert tree.spans == ((0, 1), (0, 3), (1, 2), (1, 3), (2, 3))
    assert tree.children == [(-1, -1), (0, 3), (-1, -1), (2, 4), (-1, -1)]
    assert (tree.root, tree.label) == (1, "1")


@given(trees())
def test_any_tree_survives_a_write_and_a_read(tree):
    assert read_penn(write_penn(tree)) == tree


@given(st.text("()23 a\n", max_size=30))
def test_any_input_gives_trees_or_an_error_with_a_line(text):
    try:
        found = read_penn_lines(text)
    except ValueError as error:
        assert str(error).startswith("line ")
    else:
        assert all(read_penn(write_penn(tree)) == tree for _, tree in found)


def test_every_sst_tree_survives_a_write_and_a_read(data_dir):
    files = [data_dir / "sst" / f"{split}.txt" for split in ("train", "dev", "test")]
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    assert len(lines) == 11_855
    for line in lines:
        assert write_penn(read_penn(line)) == line


@pytest.mark.parametrize(
    ("written", "binary"),
    [
        ("(3 (2 a) (2 b) (2 c) (2 d))", "(3 (2 a) (_ (2 b) (_ (2 c) (2 d))))"),
        ("(4 (3 (2 (1 a) (0 (2 b)))))", "(4 (1 a) (0 b))"),
        ("( (S\n  (NP it)\n  (VP works)))", "(S (NP it) (VP works))"),
    ],
)
def test_wide_nodes_are_binarised_and_chains_collapsed(written, binary):
    assert write_penn(read_penn(written)) == binary


def test_a_no_break_space_stays_inside_its_leaf():
    assert read_penn("(3 (2 4\xa01\\/2) (3 stars))").words == ("4\xa01/2", "stars")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(2 a)\n(3 (2 a) (2 b)\n(2 c)", "line 2: the tree lacks 1 closing"),
        ("(2 a))", "line 1: found '\\)' outside"),
        ("\n\n(3 very good)", "line 3: the word 'good' needs brackets"),
        ("(3 (2 a) (b))", "needs both a label and a word"),
        ("(3 a (2 b))", "expected '\\)' after the word 'a'"),
        ("(2 " * (MAX_TREE_DEPTH + 1), "levels"),
    ],
    ids=range(6),
)
def test_a_malformed_tree_names_its_line(text, message):
    with pytest.raises(ValueError, match=message):
        read_penn_lines(text)


def test_a_deep_tree_needs_no_recursion():
    text = "(2 (2 a) " * 3000 + "(2 a)" + ")" * 3000
    assert write_penn(read_penn(text)) == text


def test_crossing_spans_are_not_a_tree():
    with pytest.raises(ValueError, match="binary tree"):
        Tree.from_spans("abcd", dict.fromkeys([(0, 1), (1, 2), (2, 3), (3, 4), (0, 2), (1, 4), (0, 4)]))


@pytest.mark.parametrize(
    ("words", "typed"),
    [
        ("I ca n't say it 's `` fun '' .", "I can't say it's \"fun\"."),
        ("A ( very ) dear $ 5 ticket , ` art ' ... no !", "A (very) dear $5 ticket, 'art'... no!"),
        ('say " hi " twice', 'say "hi" twice'),
    ],
)
def test_leaves_join_into_text_as_people_type_it(words, typed):
    text, offsets = join_words(words.split())
    assert text == typed
    assert "".join(text[start:end] for start, end in offsets) == typed.replace(" ", "")
