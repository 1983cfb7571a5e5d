"""Runs the encoder in int8 on ONNX Runtime. The layers above it, and CKY, stay in torch."""

# Where a model's folder or repository keeps the graph.
GRAPH_FILE = "onnx/encoder_int8.onnx"
