"""The layers above the encoder as ONNX graphs, written from their weights.

Each function here follows the `forward` of the module that it is given, and `tests/test_onnx_heads.py` holds the two
equal. They are not traced: that takes a minute, fixes an LSTM's length, and keeps masks that suit training but cost a
third of the time on a long window.
"""
