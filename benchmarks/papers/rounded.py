"""The sentitrace command, with the factors of its float32 products rounded to bfloat16 on processors that have it."""

import torch

from sentitrace.cli import main

if __name__ == "__main__":
    torch.backends.mkldnn.matmul.fp32_precision = "bf16"  # type: ignore[attr-defined]
    main()
