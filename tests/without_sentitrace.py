"""Runs code in a process that cannot import sentitrace, nor the libraries that only it needs."""

import json
import os
import subprocess
import sys

_PRELUDE = """
import json, sys
sys.modules.update(dict.fromkeys(["sentitrace", "datasets", "evaluate", "nltk", "peft", "wrapt"]))
data = json.load(sys.stdin)
"""


def run_without_sentitrace(code, data, folder):
    """`code` finds `data` under that name, and its `result` is returned."""
    script = f"{_PRELUDE}\n{code}\nprint(json.dumps(result))"
    environment = os.environ | {"HF_MODULES_CACHE": str(folder / "modules")}
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps(data),
        capture_output=True,
        text=True,
        cwd=folder,
        env=environment,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])
