"""Text to words, trees, windows and tensors. This code travels inside every checkpoint.

Only the processor and the collator import transformers and torch.
"""
