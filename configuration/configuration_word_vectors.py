"""The config of the encoder that is only a table of word vectors."""

from transformers import PreTrainedConfig

from .checkpoint_code import TravellingCode


class WordVectorsConfig(TravellingCode, PreTrainedConfig):
    """The size of the table. It stands as the `text_config` of a model of ours, and never alone."""

    model_type = "word-vectors"

    vocab_size: int = 1
    hidden_size: int = 300
    pad_token_id: int = 0
