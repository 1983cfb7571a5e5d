"""`Trainer`, with a learning rate of its own for the new layers, validation by the users' path, and averaging."""

import logging
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch.nn.utils import parameters_to_vector
from torch.utils.data import DataLoader, Sampler
from transformers import EarlyStoppingCallback, Trainer, TrainerControl
from transformers.trainer_pt_utils import LengthGroupedSampler

from ..common.errors import InputError
from ..corpora.examples import Example
from ..evaluation.label_matching import LabelMatcher
from ..evaluation.scoring import explain_all, score, score_texts
from ..inference.explainer import Explainer
from ..inference.explanation import Explanation
from ..modeling.modeling_base import SentiTracePreTrainedModel
from ..tokenization_tree.collation import TreeCollator
from .options import blaming_options
from .outputs import with_prefix
from .resuming import whole_checkpoints
from .rows import Row
from .run_arguments import RunArguments
from .run_data import RunData
from .run_model import RunModel
from .sources import Source

logger = logging.getLogger(__name__)


@torch.no_grad()
def _assign(parameters: Sequence[torch.Tensor], vector: torch.Tensor) -> None:
    """Copy, where `vector_to_parameters` would leave views of one tensor, which safetensors refuses to save."""
    sizes = [parameter.numel() for parameter in parameters]
    for parameter, values in zip(parameters, vector.split(sizes), strict=True):
        parameter.copy_(values.view_as(parameter))


def validate(
    explainer: Explainer,
    examples: Sequence[Example],
    matcher: LabelMatcher,
    sources: Sequence[Source],
    results: Sequence[Explanation] | None = None,
) -> dict[str, float]:
    """The main data's scores, and each extra file's accuracy.

    `joint_accuracy` is halfway between the main data's accuracy and that of all the extra files' examples together.
    `results` saves running the main data again.
    """
    scores = score(explainer, examples, matcher, results)
    if not sources:
        return scores
    accuracies = []
    sizes = []
    for source in sources:
        source_scores = score_texts(source.validation, explain_all(explainer, source.validation), source.matcher)
        if source_scores:
            scores[f"accuracy_on_{source.name}"] = source_scores["accuracy"]
            accuracies.append(source_scores["accuracy"])
            sizes.append(len(source.validation))
    extra_accuracy = fmean(accuracies, sizes) if accuracies else scores["accuracy"]
    scores["joint_accuracy"] = (scores["accuracy"] + extra_accuracy) / 2
    return scores


class SentiTraceTrainer(Trainer):
    """Trains either model. Its `eval_dataset` is a list of `Example`, and its `args` are `RunArguments`."""

    optimizer: torch.optim.Optimizer | None
    control: TrainerControl

    def __init__(
        self, model: torch.nn.Module, run: RunArguments, *, rows: Sequence[Row], collator: TreeCollator, data: RunData
    ) -> None:
        super().__init__(
            model,
            run,
            data_collator=collator,
            train_dataset=rows,
            eval_dataset=data.validation.examples,
            processing_class=collator.processor,
        )
        if run.early_stopping_patience:
            self.add_callback(EarlyStoppingCallback(run.early_stopping_patience, run.early_stopping_threshold))
        self.matcher = data.validation.matcher
        self.sources = data.sources
        # Each process shuffles for itself, with the generator that dropout on a CPU also draws from. Unless they
        # agree again before each epoch, some examples are seen twice and others never.
        self.accelerator.rng_types = [*self.accelerator.rng_types, "torch"]

    @property
    def bare_model(self) -> SentiTracePreTrainedModel:
        """The model inside any LoRA wrapper."""
        return self.model.get_base_model() if hasattr(self.model, "get_base_model") else self.model

    def _get_train_sampler(self, *args: Any, **kwargs: Any) -> Sampler | None:
        """Group by the total batch, so that a step has the same examples on any number of processes."""
        sampler = super()._get_train_sampler(*args, **kwargs)
        if isinstance(sampler, LengthGroupedSampler):
            sampler.batch_size *= self.args.world_size
        return sampler

    def get_train_dataloader(self) -> DataLoader:
        """The stock loader, which checks the --dataloader options."""
        with blaming_options():
            return super().get_train_dataloader()

    def create_scheduler(self, *args: Any, **kwargs: Any) -> torch.optim.lr_scheduler.LRScheduler:
        """The stock schedule, which checks the --lr_scheduler options."""
        with blaming_options():
            return super().create_scheduler(*args, **kwargs)

    def create_optimizer(self, *args: Any, **kwargs: Any) -> torch.optim.Optimizer:
        """Make the stock optimiser, and move the layers above the encoder into groups of their own."""
        if self.optimizer is not None:
            return self.optimizer
        with blaming_options():
            optimizer = super().create_optimizer(*args, **kwargs)
        in_encoder = set(self.bare_model.encoder.parameters())
        for group in list(optimizer.param_groups):
            heads = [parameter for parameter in group["params"] if parameter not in in_encoder]
            group["params"] = [parameter for parameter in group["params"] if parameter in in_encoder]
            optimizer.add_param_group(group | {"params": heads, "lr": self.args.head_learning_rate})
        return optimizer

    def evaluate(
        self, eval_dataset: Sequence[Example] | None = None, ignore_keys: object = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        """Score as `sentitrace evaluate` does. With several processes, each scores all the examples."""
        explainer = RunModel(self.bare_model, self.processing_class).explainer(self.args.per_device_eval_batch_size)
        with self.accelerator.autocast():
            scores = validate(explainer, eval_dataset or self.eval_dataset, self.matcher, self.sources)
        measure = self.args.metric_for_best_model.removeprefix("eval_")
        if measure not in scores and (self.args.load_best_model_at_end or self.args.early_stopping_patience):
            raise InputError(f"--metric_for_best_model is {measure}, but validation gives only {', '.join(scores)}.")
        metrics = with_prefix(metric_key_prefix, scores)
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def try_average(self) -> None:
        """After training, take the mean of the kept checkpoints' weights, if that validates better than the best."""
        trained = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        best = parameters_to_vector(trained).detach()
        folders = whole_checkpoints(Path(self.args.output_dir))
        if len(folders) < 2 or self.state.best_metric is None:
            logger.warning("There is nothing to average: that needs two checkpoints, and validation.")
            return
        total = torch.zeros_like(best)
        for folder in folders:
            self._load_from_checkpoint(str(folder))
            total += parameters_to_vector(trained).detach()
        _assign(trained, total / len(folders))
        metrics = self.evaluate(metric_key_prefix="average")
        measure = self.args.metric_for_best_model.removeprefix("eval_")
        gain = metrics[f"average_{measure}"] - self.state.best_metric
        if (gain if self.args.greater_is_better else -gain) <= 0:
            _assign(trained, best)
