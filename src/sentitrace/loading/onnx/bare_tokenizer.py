"""A tokenizer that needs only the `tokenizers` library."""

from pathlib import Path

import tokenizers

from .manifest import TokenizerSettings


class _Encoding(dict[str, list]):
    def __init__(self, encoded: tokenizers.Encoding, gives_types: bool) -> None:
        super().__init__(input_ids=encoded.ids, offset_mapping=encoded.offsets)
        if gives_types:
            self["token_type_ids"] = encoded.type_ids
        self._encoded = encoded

    def sequence_ids(self) -> list[int | None]:
        return self._encoded.sequence_ids


class BareTokenizer:
    """Answers `TextReader` as the transformers tokenizer that `path` was saved from would."""

    def __init__(self, path: Path, settings: TokenizerSettings) -> None:
        self._core = tokenizers.Tokenizer.from_file(str(path))
        self._core.no_padding()
        self._core.no_truncation()
        # A "[SEP]" that the user typed stays text.
        self._core.encode_special_tokens = True
        self._gives_types = settings.gives_types
        self.model_max_length = settings.model_max_length
        self.mask_token_id = settings.mask_token_id
        self.unk_token_id = settings.unk_token_id
        self.pad_token_id = settings.pad_token_id

    def __call__(self, text: str, text_pair: str | None = None, **options: bool) -> _Encoding:
        """A text's tokens and their offsets. The options are always `TextReader`'s."""
        return _Encoding(self._core.encode(text, text_pair), self._gives_types)
