"""Runs a whole model in int8 on ONNX Runtime. Only converting one needs torch and transformers."""

# Where a model's folder or repository keeps its conversion, and the files in it.
FOLDER = "onnx"
MANIFEST_FILE = "manifest.json"
TOKENIZER_FILE = "tokenizer.json"
# The graphs, in the order in which they run. Only a model with trees has a parser, and CKY follows it. The last holds
# the effect head and the opinion head, if the model has either.
ENCODER = "encoder_int8.onnx"
PARSER = "parser_int8.onnx"
CLASSIFIER = "classifier_int8.onnx"
WORD_HEADS = "word_heads_int8.onnx"
STORED_FILES = tuple(
    f"{FOLDER}/{name}" for name in (MANIFEST_FILE, TOKENIZER_FILE, ENCODER, PARSER, CLASSIFIER, WORD_HEADS)
)
# What the encoder gives, which is all that the layers above it read.
STATES = ("embeddings", "middle_layer", "last_layer")
# A window of this many tokens is encoded by itself, with an attention that is faster but allows no padding.
LONG_WINDOW = 128
