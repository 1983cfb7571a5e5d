"""Checks that an optional part is installed."""

from collections.abc import Mapping
from importlib.util import find_spec

from .common.errors import InputError

# What each of setup.cfg's extras is for, and its packages by import name.
_EXTRAS = {
    "demo": ("The demo", {"gradio": "gradio"}),
    "onnx": ("ONNX", {"onnxruntime": "onnxruntime", "xxhash": "xxhash"}),
    "ray": ("--engine ray", {"ray": '"ray[data]"'}),
    "serve": ("The server", {"fastapi": "fastapi", "uvicorn": "uvicorn"}),
}
# What the smallest install, which only runs models that were exported with --onnx, leaves out.
_TORCH = {"torch": "torch", "transformers": "transformers"}
_CONVERSION = {**_TORCH, "onnx": "onnx", "onnxscript": "onnxscript"}


def _missing(packages: Mapping[str, str]) -> str:
    return " ".join(package for module, package in packages.items() if find_spec(module) is None)


def require(extra: str) -> None:
    """Raise InputError, saying what to install, unless the extra's packages are there."""
    purpose, packages = _EXTRAS[extra]
    if missing := _missing(packages):
        raise InputError(f"{purpose} needs sentitrace's {extra} extra. Add it with `pip install {missing}`.")


def require_torch() -> None:
    """Raise InputError unless the torch models can be loaded."""
    if missing := _missing(_TORCH):
        raise InputError(f"The torch model needs `pip install {missing}`. Without that, only the onnx backend runs.")


def require_conversion(why: str) -> None:
    """Raise InputError, which begins with the sentence `why`, unless a model can be converted to ONNX."""
    require("onnx")
    if missing := _missing(_CONVERSION):
        raise InputError(f"{why} Converting needs `pip install {missing}`.")
