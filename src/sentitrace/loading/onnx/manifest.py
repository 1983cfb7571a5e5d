"""What a conversion knows of its model, so that running it needs no config class."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import xxhash

from ...inference.backend import ModelInfo
from ...inference.notices import Notice

# Raise it when a graph or the manifest changes. A stored conversion of another version is then made again.
VERSION = 2
# Where each graph notes its conversion's digest.
DIGEST_KEY = "sentitrace_conversion"

# The digest of each file that a model is made from, by the file's name.
Sources = Mapping[str, str]


def conversion_digest(sources: Sources) -> str:
    """Identifies the conversion of a model with these files."""
    return xxhash.xxh3_128_hexdigest(json.dumps([VERSION, sources], sort_keys=True).encode())


@dataclass(frozen=True, kw_only=True)
class TokenizerSettings:
    """What transformers keeps outside a tokenizer's file."""

    model_max_length: int
    gives_types: bool
    mask_token_id: int | None
    unk_token_id: int | None
    pad_token_id: int | None


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Describes the graphs beside it.

    Attributes:
        sources: The files that they were made from.
        info: The model's, when it was converted.
        padding_id: The token that pads the encoder's input.
    """

    sources: Sources
    info: ModelInfo
    padding_id: int
    tokenizer: TokenizerSettings

    @property
    def digest(self) -> str:
        """Identifies the conversion."""
        return conversion_digest(self.sources)

    def describes(self, present: Sources) -> bool:
        """Whether no file of a model's folder is new or changed. One may be gone: the torch weights need not stay."""
        return present.items() <= self.sources.items()

    def write(self, path: Path) -> None:
        """Save it as JSON."""
        path.write_text(json.dumps({"version": VERSION, **asdict(self)}, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> Self:
        """Undo `write`."""
        stored = json.loads(path.read_bytes())
        if stored["version"] != VERSION:
            raise ValueError(f"it has version {stored['version']}, and this sentitrace runs version {VERSION}")
        info = stored["info"]
        info |= {name: tuple(value) for name, value in info.items() if isinstance(value, list)}
        info["notices"] = tuple(Notice(**notice) for notice in info["notices"])
        return cls(
            sources=stored["sources"],
            info=ModelInfo(**info),
            padding_id=stored["padding_id"],
            tokenizer=TokenizerSettings(**stored["tokenizer"]),
        )
