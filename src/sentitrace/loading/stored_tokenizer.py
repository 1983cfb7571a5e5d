"""Loads the tokenizer that is stored with a model."""

import os

from transformers import AutoTokenizer, PreTrainedTokenizerBase

from ..common.errors import MissingFileError


def load_tokenizer(name: str | os.PathLike[str], revision: str | None, is_offline: bool) -> PreTrainedTokenizerBase:
    """The tokenizer of a folder or a Hub model, without remote code. `is_offline` reads only the cache."""
    if is_offline:
        no_tokenizer = MissingFileError(f"'{name}' has no tokenizer in the cache, and the Hub cannot be reached.")
    else:
        no_tokenizer = MissingFileError(f"'{name}' has no tokenizer. Save one with processor.save_pretrained(folder).")
    try:
        tokenizer = AutoTokenizer.from_pretrained(
            name, revision=revision, local_files_only=is_offline, trust_remote_code=False
        )
    except ValueError as error:
        raise no_tokenizer from error
    # Without their files, some tokenizers load all the same, and know only the special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise no_tokenizer
    return tokenizer
