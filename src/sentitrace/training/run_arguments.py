"""How to train."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from transformers import TrainingArguments

from ..common.errors import InputError
from .arguments import RUN_HELP, option

_COUNTS = (
    "per_device_train_batch_size",
    "per_device_eval_batch_size",
    "gradient_accumulation_steps",
    "early_stopping_patience",
)


@dataclass
class RunArguments(TrainingArguments):
    """`TrainingArguments` with our defaults. Those left as None are chosen for the model and the data."""

    augment: bool = option(RUN_HELP["augment"], False)
    average_checkpoints: bool = option(RUN_HELP["average_checkpoints"], False)
    calibrate: bool = option(RUN_HELP["calibrate"], False)
    fit_effects: bool = option(RUN_HELP["fit_effects"], False)
    fit_opinions: bool = option(RUN_HELP["fit_opinions"], False)
    refit_heads: bool = option(RUN_HELP["refit_heads"], True)
    early_stopping_patience: int | None = option(RUN_HELP["early_stopping_patience"])
    early_stopping_threshold: float = option(RUN_HELP["early_stopping_threshold"], 0.0)
    learning_rate: float | None = option(RUN_HELP["learning_rate"])
    head_learning_rate: float | None = option(RUN_HELP["head_learning_rate"])
    num_train_epochs: float | None = option(RUN_HELP["num_train_epochs"])
    per_device_train_batch_size: int | None = option("By default 32, or 16 for a small data set.")
    per_device_eval_batch_size: int = option("The batch size for evaluation and prediction.", 32)
    warmup_steps: float = option("Steps of warm-up, or their share of all steps if below 1.", 0.1)
    weight_decay: float = option("AdamW's weight decay.", 0.01)
    train_sampling_strategy: str = option("How training batches are drawn.", "group_by_length")
    eval_strategy: str = option("When to validate.", "epoch", choices=["no", "steps", "epoch"])
    save_strategy: str | None = option(
        "When to save. By default, on validating.", choices=["no", "steps", "epoch", "best"]
    )
    save_steps: float | None = option("Steps between checkpoints. By default, those between validations.")
    save_total_limit: int | None = option("The most checkpoints to keep; the best is never deleted.", 2)
    load_best_model_at_end: bool | None = option("Keep the checkpoint that validated best; on by default.")
    logging_steps: float = option("Steps between log lines.", 50)

    if TYPE_CHECKING:
        do_eval: bool = False
        metric_for_best_model: str | None = None
        greater_is_better: bool | None = None
        dataloader_pin_memory: bool = True
        ddp_find_unused_parameters: bool | None = None

    @property
    def fits_heads(self) -> bool:
        """Whether anything is to be fitted on the frozen model: a head, or its temperature."""
        return self.calibrate or self.fit_effects or self.fit_opinions

    @property
    def needs_validation(self) -> bool:
        """Whether the run reads the main data's validation split."""
        return self.do_train or self.do_eval or self.calibrate

    @property
    def needs_training_texts(self) -> bool:
        """Whether the run reads the main data's training split."""
        return self.do_train or self.fit_effects

    @property
    def changes_model(self) -> bool:
        """Whether the run makes a model, rather than only scoring one."""
        return self.do_train or self.fits_heads

    def __post_init__(self) -> None:
        if self.label_smoothing_factor:
            raise InputError("--label_smoothing_factor would replace the model's own loss, so it is not supported.")
        if self.early_stopping_patience is not None and self.eval_strategy == "no":
            raise InputError("--early_stopping_patience needs validation, but --eval_strategy is no.")
        for name in _COUNTS:
            count = getattr(self, name)
            if count is not None and count < 1:
                raise InputError(f"--{name} must be at least 1, but is {count}.")
        self._choose_checkpoints()
        # The base class would switch on do_eval, and choose checkpoints by a loss that validation does not give.
        given_do_eval = self.do_eval
        given_metric = self.metric_for_best_model
        self.metric_for_best_model = given_metric or "accuracy"
        super().__post_init__()
        self.do_eval = given_do_eval
        self.metric_for_best_model = given_metric
        # The collators choose what the model gets.
        self.remove_unused_columns = False
        self.dataloader_pin_memory = self.dataloader_pin_memory and self.device.type != "cpu"
        # TraceNet's last projection gets no gradient, nor does the parser on a batch without trees.
        if self.ddp_find_unused_parameters is None:
            self.ddp_find_unused_parameters = True

    def _choose_checkpoints(self) -> None:
        """By default, save on validating and keep the best."""
        if self.save_strategy is None:
            by_steps = self.save_steps is not None or self.eval_strategy == "steps"
            self.save_strategy = "steps" if by_steps else "epoch"
        if self.save_steps is None:
            self.save_steps = self.eval_steps or self.logging_steps
        if self.load_best_model_at_end is None:
            saves_on_validating = self.save_strategy in (self.eval_strategy, "best")
            self.load_best_model_at_end = self.eval_strategy != "no" and saves_on_validating
