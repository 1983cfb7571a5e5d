"""What --preset paper sets, by model, encoder and task.

TraceNet's settings, and those of its plain encoders, are its paper's table 3. SentiBERT's are in its section 4.1.
"""

from dataclasses import dataclass, field

from ..configuration.configuration_word_vectors import WordVectorsConfig
from .config_overrides import Settings

VECTORS = WordVectorsConfig.model_type


@dataclass(frozen=True)
class Preset:
    """Fields of the config, over its class's `paper_preset`, and of `RunArguments`.

    Attributes:
        fine_tunes: Whether a model of ours that goes on to this task stops masking words.
    """

    config: Settings = field(default_factory=dict)
    training: Settings = field(default_factory=dict)
    fine_tunes: bool = False


@dataclass(frozen=True)
class _Row:
    """A cell of table 3. The last three are TraceNet's alone."""

    batch: int
    rate: float
    decay: float
    epsilon: float
    window: int
    dropout: float = 0.1
    width: int | None = None
    masking: float | None = None


# By model type, encoder type and task. The paper's 49 words for vectors mean all of any sentence, so here they are 64.
_TABLE_3 = {
    ("plain", "bert", "sst5"): _Row(32, 5e-5, 0.1, 1e-8, 128),
    ("plain", "xlnet", "sst5"): _Row(16, 2e-5, 0.1, 1e-8, 64),
    ("plain", "roberta", "sst5"): _Row(16, 2e-5, 0.0, 1e-6, 128),
    ("plain", "bert", "yelp5"): _Row(64, 5e-5, 0.1, 1e-8, 256),
    ("plain", "xlnet", "yelp5"): _Row(64, 2e-5, 0.1, 1e-8, 256),
    ("plain", "roberta", "yelp5"): _Row(64, 2e-5, 0.0, 1e-6, 256),
    ("tracenet", VECTORS, "sst5"): _Row(64, 1e-3, 0.2, 1e-8, 64, dropout=0.2, width=50, masking=0.05),
    ("tracenet", "xlnet", "sst5"): _Row(16, 2e-5, 0.1, 1e-8, 64, dropout=0.3, width=128, masking=0.2),
    ("tracenet", "roberta", "sst5"): _Row(16, 2e-5, 0.0, 1e-6, 128, dropout=0.1, width=512, masking=0.3),
    ("tracenet", VECTORS, "yelp5"): _Row(64, 1e-3, 0.2, 1e-8, 256, dropout=0.2, width=500, masking=0.05),
    ("tracenet", "xlnet", "yelp5"): _Row(64, 2e-5, 0.1, 1e-8, 256, dropout=0.1, width=512, masking=0.05),
    ("tracenet", "roberta", "yelp5"): _Row(64, 2e-5, 0.1, 1e-8, 256, dropout=0.1, width=768, masking=1.0),
}


def paper_preset(model_type: str, encoder_type: str, task: str | None) -> Preset:
    """An encoder that TraceNet's paper lacks gets RoBERTa's settings, and a task that it lacks gets SST-5's."""
    if model_type == "sentibert":
        return _sentibert(encoder_type, task)
    task = "yelp5" if task == "yelp5" else "sst5"
    row = _TABLE_3.get((model_type, encoder_type, task)) or _TABLE_3[model_type, "roberta", task]
    config: Settings = {"window_size": row.window, "head_dropout": row.dropout}
    if model_type == "tracenet":
        config |= {"head_size": row.width, "masking_probability": row.masking, "num_trace_layers": 3}
    training: Settings = {
        "per_device_train_batch_size": row.batch,
        "learning_rate": row.rate,
        "weight_decay": row.decay,
        "adam_epsilon": row.epsilon,
        "num_train_epochs": 10,
    }
    if encoder_type == VECTORS:
        training["lr_scheduler_type"] = "constant"
    return Preset(config, training)


def _sentibert(encoder_type: str, task: str | None) -> Preset:
    """Pre-training is on SST's phrases or on the user's own data."""
    if encoder_type == VECTORS:
        training: Settings = {"learning_rate": 1e-3, "per_device_train_batch_size": 64, "num_train_epochs": 10}
        return Preset({"masked_lm": False}, training)
    pretrains = task in (None, "sst-phrase")
    # The paper gives ranges for fine-tuning. Five epochs at the same rate are its authors' own example.
    training = {"learning_rate": 2e-5, "per_device_train_batch_size": 32, "num_train_epochs": 3 if pretrains else 5}
    return Preset({}, training, fine_tunes=not pretrains)
