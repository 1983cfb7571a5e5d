"""Checks that an optional part is installed."""

from importlib.util import find_spec

from .common.errors import InputError

# What each of setup.cfg's extras is for, and its packages by import name.
_EXTRAS = {
    "demo": ("The demo", {"gradio": "gradio"}),
    "onnx": ("ONNX", {"onnx": "onnx", "onnxruntime": "onnxruntime", "onnxscript": "onnxscript", "xxhash": "xxhash"}),
    "ray": ("--engine ray", {"ray": '"ray[data]"'}),
    "serve": ("The server", {"fastapi": "fastapi", "uvicorn": "uvicorn"}),
}


def require(extra: str) -> None:
    """Raise InputError, saying what to install, unless the extra's packages are there."""
    purpose, packages = _EXTRAS[extra]
    missing = [package for module, package in packages.items() if find_spec(module) is None]
    if missing:
        raise InputError(f"{purpose} needs sentitrace's {extra} extra. Add it with `pip install {' '.join(missing)}`.")
