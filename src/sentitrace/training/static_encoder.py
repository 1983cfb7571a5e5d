"""Makes an encoder and a tokenizer from a file of word vectors."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from ..configuration.configuration_word_vectors import WordVectorsConfig
from ..corpora.word_vectors import read_word_vectors
from ..modeling.modeling_word_vectors import WordVectorsModel

logger = logging.getLogger(__name__)

UNKNOWN_RANGE = 0.25
_SPECIAL = {"pad_token": "<pad>", "unk_token": "<unk>", "cls_token": "<s>", "sep_token": "</s>", "mask_token": "<mask>"}
# As the vectors' own corpora were split: "don't" is "do" and "n't", and a hyphenated word is one.
_TOKEN = r"(?i:\w+?(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b)|\w+(?:-\w+)*|\.\.\.|--|\S"


def static_encoder(path: Path, texts: Iterable[str]) -> tuple[WordVectorsModel, PreTrainedTokenizerFast]:
    """The vocabulary is the file's commonest words and those of the training `texts`.

    A word that the file lacks starts from its lower-case form, or else at random. If it also occurs only once, it is
    left unknown, which gives the unknown token something to learn from.
    """
    counts = _count_tokens(texts)
    words, vectors = read_word_vectors(path, {*counts, *map(str.lower, counts)})
    rows = {word: row for row, word in enumerate(words)}
    is_cased = any(word.istitle() for word in words)
    if not is_cased:
        counts = Counter(map(str.lower, counts.elements()))

    with_vector = {word for word in counts if word in rows or word.lower() in rows}
    covered = sum(counts[word] for word in with_vector) / max(counts.total(), 1)
    logger.warning("%s has vectors for %.0f%% of the training text.", path, 100 * covered)

    training_words = [word for word, count in counts.items() if word in with_vector or count > 1]
    vocabulary = list(dict.fromkeys([*_SPECIAL.values(), *words, *training_words]))
    return _make_encoder(vocabulary, rows, vectors), _make_tokenizer(vocabulary, is_cased)


def _splitter() -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(Regex(_TOKEN), "removed", invert=True)


def _count_tokens(texts: Iterable[str]) -> Counter[str]:
    splitter = _splitter()
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(token for token, _ in splitter.pre_tokenize_str(text))
    return counts


@torch.no_grad()
def _make_encoder(vocabulary: Sequence[str], rows: Mapping[str, int], vectors: torch.Tensor) -> WordVectorsModel:
    """`rows` gives the row of `vectors` for each word that has one."""
    encoder = WordVectorsModel(WordVectorsConfig(vocab_size=len(vocabulary), hidden_size=vectors.shape[1]))
    sources = torch.tensor([rows.get(word, rows.get(word.lower(), -1)) for word in vocabulary])
    has_vector = sources >= 0
    table = encoder.embeddings.weight.uniform_(-UNKNOWN_RANGE, UNKNOWN_RANGE)
    table[has_vector] = vectors[sources[has_vector]]
    table[encoder.config.pad_token_id] = 0
    return encoder


def _make_tokenizer(vocabulary: Sequence[str], is_cased: bool) -> PreTrainedTokenizerFast:
    ids = {word: index for index, word in enumerate(vocabulary)}
    core = Tokenizer(models.WordLevel(ids, unk_token=_SPECIAL["unk_token"]))
    core.pre_tokenizer = _splitter()
    if not is_cased:
        core.normalizer = normalizers.Lowercase()
    edges = [(token, ids[token]) for token in ("<s>", "</s>")]
    core.post_processor = processors.TemplateProcessing(single="<s> $A </s>", special_tokens=edges)
    names = ["input_ids", "attention_mask"]
    return PreTrainedTokenizerFast(tokenizer_object=core, model_input_names=names, **_SPECIAL)
