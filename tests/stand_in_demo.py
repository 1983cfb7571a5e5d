"""Serves the demo with stand-in models. Its arguments are the port, and a folder through which a test holds it up."""

import sys
import time
from dataclasses import replace
from pathlib import Path

from stand_in_backend import CountingBackend, WordTokenizer

from sentitrace import InputError
from sentitrace.apps.demo import serve
from sentitrace.inference.explainer import Explainer
from sentitrace.tokenization_tree.texts import Passage, as_passage


class PlainBackend(CountingBackend):
    info = replace(CountingBackend.info, has_trees=False)

    def run(self, windows, **wanted):
        return [replace(output, tree=None) for output in super().run(windows)]


class HeldExplainer(Explainer):
    """At the text "hold", it notes its arrival in the folder, and waits for as long as that has a file "held"."""

    def __call__(self, texts, *options):
        if Passage("hold") in map(as_passage, texts):
            folder = Path(sys.argv[2])
            with (folder / "arrivals").open("a") as arrivals:
                arrivals.write("x")
            while (folder / "held").exists():
                time.sleep(0.02)
        return super().__call__(texts, *options)


def load(name):
    if name == "broken":
        raise InputError("The weights of 'broken' are damaged.")
    return HeldExplainer(PlainBackend() if name == "plain" else CountingBackend(), WordTokenizer())


if __name__ == "__main__":
    serve(["trees", "plain", "broken"], load, "127.0.0.1", int(sys.argv[1]))
