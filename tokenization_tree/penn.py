"""Trees in Penn's bracket format."""

import re
from dataclasses import dataclass, field

from ..common.errors import InputError
from .trees import Span, Tree, top_down

MAX_TREE_WORDS = 10_000
MAX_TREE_DEPTH = 10_000
NO_LABEL = "_"

# Only ASCII white space separates: SST has leaves such as "2 1/2" that hold a no-break space.
_TOKEN = re.compile(r"[()]|[^()\s]+", re.ASCII)
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPED = re.compile(r"\\([\\/*-])|\\_|-[LR][RSC]B-")
_RESTORED = _BRACKETS | {"\\_": " "}
_TO_ESCAPE = re.compile(r"[\\/*]|-(?=[LR][RSC]B)")


class PennError(InputError):
    """A malformed tree, and the line on which it starts."""

    def __init__(self, reason: str, line: int) -> None:
        super().__init__(f"line {line}: {reason}")


@dataclass
class _OpenNode:
    start: int
    label: str | None = None
    has_word: bool = False
    child_starts: list[int] = field(default_factory=list)


def _unescape(token: str) -> str:
    return _ESCAPED.sub(lambda match: match[1] or _RESTORED[match[0]], token)


def _escape(text: str) -> str:
    if not text or re.search(r"[^\S ]", text, re.ASCII):
        raise InputError(
            f"Penn format cannot hold {text!r}: a word or label cannot be empty, or hold a tab or line break."
        )
    return _TO_ESCAPE.sub(r"\\\g<0>", text).replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "\\_")


class _TreeBuilder:
    """Takes one tree's tokens in turn."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.words: list[str] = []
        self.labels: dict[Span, str | None] = {}
        self.stack: list[_OpenNode] = []

    def open(self) -> None:
        if len(self.stack) >= MAX_TREE_DEPTH or len(self.words) >= MAX_TREE_WORDS:
            raise PennError(f"a tree may have {MAX_TREE_WORDS:,} words and {MAX_TREE_DEPTH:,} levels", self.line)
        if self.stack:
            if self.stack[-1].has_word:
                raise PennError(f"expected ')' after the word {self.words[-1]!r}, but found '('", self.line)
            self.stack[-1].child_starts.append(len(self.words))
        self.stack.append(_OpenNode(len(self.words)))

    def add(self, token: str) -> None:
        node = self.stack[-1]
        if node.has_word or node.child_starts:
            raise PennError(f"the word {token!r} needs brackets and a label of its own, as in (2 {token})", self.line)
        if node.label is None:
            node.label = token
        else:
            node.has_word = True
            self.words.append(_unescape(token))

    def close(self) -> None:
        node, end = self.stack.pop(), len(self.words)
        if end == node.start:
            raise PennError(f"({node.label or ''}) needs both a label and a word", self.line)
        for start in node.child_starts[1:-1]:
            self.labels[start, end] = None
        if node.label is not None and node.label != NO_LABEL:
            self.labels[node.start, end] = _unescape(node.label)
        self.labels.setdefault((node.start, end), None)


def read_penn_lines(text: str) -> list[tuple[int, Tree]]:
    """Every tree in `text`, with the line on which it starts. An indented tree may run over several lines."""
    trees: list[tuple[int, Tree]] = []
    builder = None
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        if builder is not None and line.startswith("("):
            break
        for token in _TOKEN.findall(line):
            if token == "(":
                builder = builder or _TreeBuilder(number)
                builder.open()
            elif builder is None:
                if not token.isspace():
                    raise PennError(f"found {token[:40]!r} outside any tree; check the brackets", number)
            elif token != ")":
                builder.add(token)
            else:
                builder.close()
                if not builder.stack:
                    trees.append((builder.line, Tree.from_spans(builder.words, builder.labels)))
                    builder = None
    if builder is not None:
        raise PennError(f"the tree lacks {len(builder.stack)} closing bracket(s)", builder.line)
    return trees


def read_penn(text: str) -> Tree:
    """Read one tree, such as `(3 (2 very) (3 good))`.

    A node with more than two children is binarised to the right, with unlabelled new nodes. A unary chain becomes
    one node with its topmost label. The label `_` means none. Escaped characters are restored.

    Example:
        >>> from sentitrace import read_penn
        >>> tree = read_penn("(3 (2 very) (3 good))")
        >>> tree.words, tree.label
        (('very', 'good'), '3')
    """
    trees = read_penn_lines(text)
    if len(trees) != 1:
        raise InputError(f"Expected one tree, but found {len(trees)}.")
    return trees[0][1]


def write_penn(tree: Tree) -> str:
    """Write a tree on one line, so that `read_penn` gives it back. A space in a word or label is escaped.

    Example:
        >>> from sentitrace import read_penn, write_penn
        >>> write_penn(read_penn("(NP (DT a) (JJ fine) (NN film))"))
        '(NP (DT a) (_ (JJ fine) (NN film)))'
    """
    parts = []
    open_ends: list[int] = []
    for node in top_down(tree.spans):
        (start, end), label = tree.spans[node], tree.labels[node]
        part = f"({NO_LABEL if label is None else _escape(label)}"
        open_ends.append(end)
        if end - start == 1:
            part += f" {_escape(tree.words[start])}"
            while open_ends and open_ends[-1] == end:
                part += ")"
                open_ends.pop()
        parts.append(part)
    return " ".join(parts)
