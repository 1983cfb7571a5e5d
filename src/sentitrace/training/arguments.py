"""The training program's arguments."""

from dataclasses import dataclass, field
from typing import Any

from transformers import TrainingArguments


def _option(text: str, default: Any = None, **metadata: Any) -> Any:
    return field(default=default, metadata={"help": text, **metadata})


@dataclass
class ModelArguments:
    """What to train."""

    model_name_or_path: str = field(
        metadata={"help": "A pretrained encoder, or a model of ours to go on from: a shipped name, folder or Hub id."}
    )
    model_type: str | None = _option("Needed when starting from an encoder.", choices=["tracenet", "sentibert"])
    model_revision: str | None = _option("The branch, tag or commit of a Hub model.")
    preset: str | None = _option("The paper's own model settings and optimiser, instead of ours.", choices=["paper"])
    config_overrides: str | None = _option("Config fields, as in head_size=128,masked_lm=true.")
    lora_rank: int = _option("Train a LoRA adapter of this rank on the encoder. 0 trains all its weights.", 0)
    opinion_words: str | None = _option("For masked_lm: a word list, a SentiWordNet file, or sentiwordnet for NLTK's.")


@dataclass
class DataArguments:
    """What to train on: a task, a Hub data set or files."""

    task_name: str | None = _option("sst-phrase, sst5, sst3 or sst2.")
    data_dir: str | None = _option("The task's folder. Without it, the task is downloaded into a cache.")
    dataset_name: str | None = _option("A data set on the Hub.")
    dataset_config_name: str | None = _option("That data set's configuration.")
    train_file: str | None = _option("A CSV, TSV, JSON Lines or Penn tree file.")
    validation_file: str | None = _option(
        "Likewise. Without validation data, a tenth of the training data is held out."
    )
    test_file: str | None = _option("For --do_predict, which otherwise takes the validation data. Labels are optional.")
    text_column: str | None = _option("The text's column, if it has none of the usual names.")
    label_column: str | None = _option("The label's column, if it has none of the usual names.")
    label_order: list[str] | None = _option(
        "The labels from most negative to most positive, split by spaces or commas."
    )
    max_train_samples: int | None = _option("Train on a seeded sample of this many examples.")
    max_eval_samples: int | None = _option("Validate on a seeded sample of this many examples.")


@dataclass
class RunArguments(TrainingArguments):
    """`TrainingArguments` with our defaults. Those left as None are chosen for the model and the data."""

    learning_rate: float | None = _option("The encoder's peak learning rate. By default it suits the encoder.")
    head_learning_rate: float | None = _option("The peak learning rate of the layers above the encoder.")
    num_train_epochs: float | None = _option("By default 3, or up to 8 for a small data set.")
    per_device_train_batch_size: int | None = _option("By default 32, or 16 for a small data set.")
    per_device_eval_batch_size: int = _option("The batch size for evaluation and prediction.", 32)
    warmup_steps: float = _option("Steps of warm-up, or their share of all steps if below 1.", 0.1)
    weight_decay: float = _option("AdamW's weight decay.", 0.01)
    train_sampling_strategy: str = _option("How training batches are drawn.", "group_by_length")
    eval_strategy: str = _option("When to validate.", "epoch", choices=["no", "steps", "epoch"])
    save_strategy: str | None = _option(
        "When to save. By default, on validating.", choices=["no", "steps", "epoch", "best"]
    )
    save_steps: float | None = _option("Steps between checkpoints. By default, those between validations.")
    save_total_limit: int | None = _option("The most checkpoints to keep; the best is never deleted.", 2)
    load_best_model_at_end: bool | None = _option("Keep the checkpoint that validated best; on by default.")
    logging_steps: float = _option("Steps between log lines.", 50)

    def __post_init__(self) -> None:
        if self.save_strategy is None:
            by_steps = self.save_steps is not None or self.eval_strategy == "steps"
            self.save_strategy = "steps" if by_steps else "epoch"
        if self.save_steps is None:
            self.save_steps = self.eval_steps or self.logging_steps
        if self.load_best_model_at_end is None:
            self.load_best_model_at_end = self.eval_strategy != "no" and self.save_strategy in (
                self.eval_strategy,
                "best",
            )
        if self.label_smoothing_factor:
            raise ValueError("--label_smoothing_factor would replace the model's own loss, so it is not supported.")
        do_eval, metric = self.do_eval, self.metric_for_best_model
        self.metric_for_best_model = metric or "accuracy"
        super().__post_init__()
        self.do_eval, self.metric_for_best_model = do_eval, metric
        self.dataloader_pin_memory = self.dataloader_pin_memory and self.device.type != "cpu"
        # TraceNet's last projection gets no gradient, nor does the parser on a batch without trees.
        if self.ddp_find_unused_parameters is None:
            self.ddp_find_unused_parameters = True
