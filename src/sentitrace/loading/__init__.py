"""From a name to a backend: a shipped model, a folder, a Hub id or a stock classifier, on torch or ONNX Runtime."""

DEFAULT_MODEL = "sentibert-roberta"
