"""Makes an encoder and a tokenizer from a file of word vectors."""

import logging
from collections import Counter
from collections.abc import Iterable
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
    splitter = pre_tokenizers.Split(Regex(_TOKEN), "removed", invert=True)
    counts = Counter(token for text in texts for token, _ in splitter.pre_tokenize_str(text))
    words, vectors = read_word_vectors(path, {*counts, *map(str.lower, counts)})
    rows, is_cased = {word: row for row, word in enumerate(words)}, any(word.istitle() for word in words)
    if not is_cased:
        counts = Counter(map(str.lower, counts.elements()))
    has_vector = {word: word in rows or word.lower() in rows for word in counts}
    covered = sum(count for word, count in counts.items() if has_vector[word]) / max(counts.total(), 1)
    logger.warning("%s has vectors for %.0f%% of the training text.", path, 100 * covered)
    vocabulary = [*_SPECIAL.values(), *words, *(word for word in counts if has_vector[word] or counts[word] > 1)]
    ids = {word: index for index, word in enumerate(dict.fromkeys(vocabulary))}

    encoder = WordVectorsModel(WordVectorsConfig(vocab_size=len(ids), hidden_size=vectors.shape[1]))
    sources = torch.tensor([rows.get(word, rows.get(word.lower(), -1)) for word in ids])
    with torch.no_grad():
        table = encoder.embeddings.weight.uniform_(-UNKNOWN_RANGE, UNKNOWN_RANGE)
        table[sources >= 0] = vectors[sources[sources >= 0]]
        table[encoder.config.pad_token_id] = 0

    core = Tokenizer(models.WordLevel(ids, unk_token=_SPECIAL["unk_token"]))
    core.pre_tokenizer = splitter
    if not is_cased:
        core.normalizer = normalizers.Lowercase()
    edges = [(token, ids[token]) for token in ("<s>", "</s>")]
    core.post_processor = processors.TemplateProcessing(single="<s> $A </s>", special_tokens=edges)
    names = ["input_ids", "attention_mask"]
    return encoder, PreTrainedTokenizerFast(tokenizer_object=core, model_input_names=names, **_SPECIAL)
