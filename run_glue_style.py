#!/usr/bin/env python
"""Train, validate and predict with TraceNet or SentiBERT. The same program as `sentitrace train`; see --help."""

import sys

from sentitrace.cli import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
