"""The papers' tables and sweeps, as lists of runs, at either of two scales."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from static_baselines import NETWORKS

from sentitrace.corpora.tasks import EMOTIONS

MINILM = {"minilm": "sentence-transformers/all-MiniLM-L6-v2"}
BERT = {"bert": "google-bert/bert-base-uncased"}
ROBERTA = {"roberta": "FacebookAI/roberta-base"}
XLNET = {"xlnet": "xlnet/xlnet-base-cased"}
# In a run's options, these stand for the files that the command line names.
VECTORS, SENTIWORDNET = "{vectors}", "{sentiwordnet}"


@dataclass(frozen=True)
class Scale:
    """How large the experiments are. Encoders are by short name.

    Attributes:
        masking_encoders: Those on which masked language modelling is compared, so they need a trained head for it.
        options: Training options for every run.
        task_options: Further ones, by task.
        masking_options: Further ones for the pre-training on `masking_encoders`.
        pretraining: The config overrides of the pre-training that transfer starts from.
        shared: The sweeps' variants that only spell out a default, each with the table's variant that stands for it.
    """

    name: str
    seeds: int
    sweep_seeds: int
    draws: int
    tracenet_encoders: dict[str, str]
    sentibert_encoders: dict[str, str]
    masking_encoders: dict[str, str]
    tracenet_tasks: tuple[str, ...]
    transfer_tasks: tuple[str, ...]
    options: str = ""
    masking_options: str = ""
    pretraining: str = "masked_lm=false"
    task_options: dict[str, str] = field(default_factory=dict)
    shared: dict[str, str] = field(default_factory=dict)


_TRANSFER = ("sst2", "sst3", "twitter", *(f"emoint-{emotion}" for emotion in EMOTIONS), "yelp5")
SCALES = {
    "small": Scale(
        "small",
        seeds=3,
        sweep_seeds=1,
        draws=3,
        tracenet_encoders=MINILM,
        sentibert_encoders=MINILM,
        masking_encoders={"distilbert": "distilbert/distilbert-base-uncased"},
        tracenet_tasks=("sst5",),
        transfer_tasks=_TRANSFER,
        masking_options="--num_train_epochs 2",
        task_options={
            "twitter": "--max_train_samples 6000 --max_eval_samples 1000 --num_train_epochs 2",
            "yelp5": "--max_train_samples 1500 --max_eval_samples 200 --num_train_epochs 2",
        },
        shared={
            "masking-0": "tracenet-unmasked",
            "masking-0.3": "tracenet",
            "layers-3": "tracenet",
            "state-mean": "tracenet",
            "share-1": "sentibert",
        },
    ),
    "paper": Scale(
        "paper",
        seeds=5,
        sweep_seeds=5,
        draws=10,
        tracenet_encoders=XLNET | ROBERTA,
        sentibert_encoders=BERT | ROBERTA,
        masking_encoders=BERT,
        tracenet_tasks=("sst5", "yelp5"),
        transfer_tasks=(*_TRANSFER, "emocontext"),
        options="--preset paper",
        pretraining="masked_lm=true",
    ),
}


@dataclass(frozen=True)
class Run:
    """One training, and its scores on the test split.

    Attributes:
        start: An encoder; or the run whose model, of the same seed, this one goes on from.
        options: For `sentitrace train`. Empty for the networks of static_baselines.py.
        parser: The run whose model gives this one's texts their trees.
        scoring: Further options for `sentitrace evaluate`.
    """

    encoder: str
    variant: str
    task: str
    start: "str | Run"
    options: str = ""
    parser: "Run | None" = None
    scoring: str = ""

    def name(self, seed: int) -> str:
        """What its model's folder and its result are called. Tables share a run of one name."""
        return f"{self.task}.{self.encoder}.{self.variant}.{seed}"


def _options(scale: Scale, kind: str, task: str, overrides: str = "", more: str = "") -> str:
    parts = [f"--model_type {kind}", overrides and f"--config_overrides {overrides}", more]
    return " ".join(filter(None, [*parts, scale.options, scale.task_options.get(task)]))


def _tracenet(scale: Scale, variants: dict[str, str], attacked: tuple[str, ...] = ("tracenet",)) -> Iterator[Run]:
    """Runs by variant and config overrides."""
    attacks = f"--attacks --draws {scale.draws} --vectors {VECTORS} --sentiwordnet {SENTIWORDNET}"
    for task in scale.tracenet_tasks:
        for encoder, start in scale.tracenet_encoders.items():
            for variant, overrides in variants.items():
                options = _options(scale, "plain" if variant == "plain" else "tracenet", task, overrides)
                yield Run(
                    encoder, variant, task, start, options, scoring=attacks * (variant in attacked and task == "sst5")
                )


def _phrases(
    scale: Scale, encoder: str, start: str, variant: str = "sentibert", overrides: str = "", more: str = ""
) -> Run:
    overrides = overrides if "masked_lm" in overrides else ",".join(filter(None, [scale.pretraining, overrides]))
    more = " ".join(filter(None, [more, f"--opinion_words {SENTIWORDNET}" * ("masked_lm=true" in overrides)]))
    options = _options(scale, "sentibert", "sst-phrase", overrides, more)
    return Run(encoder, variant, "sst-phrase", start, options, scoring="--analysis")


def _tuned(scale: Scale, pretrained: Run, task: str, variant: str, start: str | None = None) -> Run:
    """Fine-tuning, from the pre-trained model or else from `start`, on the trees of the pre-trained model's parser."""
    options = _options(scale, "sentibert", task, "masked_lm=false")
    parser = None if task.startswith("sst") else pretrained
    return Run(pretrained.encoder, variant, task, start or pretrained, options, parser)


def tracenet(scale: Scale) -> Iterator[Run]:
    """TraceNet's tables 1 and 2: with and without masking, and the plain encoder, clean and under attack."""
    variants = {"tracenet": "", "tracenet-unmasked": "masking_probability=0", "plain": ""}
    return _tracenet(scale, variants, attacked=tuple(variants))


def composition(scale: Scale) -> Iterator[Run]:
    """SentiBERT's tables 1 and 4, and its analyses."""
    for encoder, start in scale.sentibert_encoders.items():
        yield _phrases(scale, encoder, start)
        # Under mean pooling a phrase's logits are the mean of its tokens' logits. A loss on words, which are mostly
        # neutral, would pull every long phrase to neutral, so this baseline has the paper's loss, on phrases alone.
        yield _phrases(scale, encoder, start, "mean", "composition=mean,word_loss_weight=0")
        for kind in ("gcn", "tree_lstm", "tokens_only"):
            yield _phrases(scale, encoder, start, kind, f"composition={kind}")


def transfer(scale: Scale) -> Iterator[Run]:
    """SentiBERT's tables 2 and 3: with and without pre-training on SST's phrases."""
    for encoder, start in scale.sentibert_encoders.items():
        for task in scale.transfer_tasks:
            yield _tuned(scale, _phrases(scale, encoder, start), task, "pretrained")
            yield _tuned(scale, _phrases(scale, encoder, start), task, "not-pretrained", start)


def masking(scale: Scale) -> Iterator[Run]:
    """SentiBERT's table 2: pre-training with and without masked language modelling."""
    for encoder, start in scale.masking_encoders.items():
        for variant, switch in {"masked": "true", "unmasked": "false"}.items():
            yield (pretrained := _phrases(scale, encoder, start, variant, f"masked_lm={switch}", scale.masking_options))
            yield _tuned(scale, pretrained, "twitter", variant)


def static(scale: Scale) -> Iterator[Run]:
    """The models on word vectors, in both papers' table 1."""
    for task in scale.tracenet_tasks:
        options = "--model_type tracenet --preset paper --lr_scheduler_type constant --weight_decay 0.2"
        yield Run(
            "vectors", "tracenet", task, VECTORS, options + " --config_overrides head_size=500" * (task == "yelp5")
        )
        yield from (Run("vectors", network, task, VECTORS) for network in NETWORKS)
    for variant, kind in {"sentibert": "attention", "gcn": "gcn", "tree_lstm": "tree_lstm"}.items():
        options = f"--model_type sentibert --config_overrides composition={kind}"
        yield Run("vectors", variant, "sst-phrase", VECTORS, options)


def word_loss(scale: Scale) -> Iterator[Run]:
    """SentiBERT's table 9: with and without a loss on words."""
    for encoder, start in scale.sentibert_encoders.items():
        yield from (_phrases(scale, encoder, start, f"word-loss-{n}", f"word_loss_weight={n}") for n in (0, 1))


def masking_probability(scale: Scale) -> Iterator[Run]:
    """TraceNet's figure 4."""
    return _tracenet(scale, {f"masking-{n}": f"masking_probability={n}" for n in (0, 0.1, 0.3, 0.5, 0.75, 1)})


def layers(scale: Scale) -> Iterator[Run]:
    """TraceNet's figure 5."""
    return _tracenet(scale, {f"layers-{n}": f"num_trace_layers={n}" for n in range(1, 7)})


def aggregation(scale: Scale) -> Iterator[Run]:
    """TraceNet's figure 6."""
    single = {f"state-{n + 1}": f"aggregation=single,aggregation_layer={n}" for n in range(3)}
    return _tracenet(scale, single | {"state-mean": "aggregation=mean"})


def label_share(scale: Scale) -> Iterator[Run]:
    """SentiBERT's figure 6, on SST-5."""
    for encoder, start in scale.sentibert_encoders.items():
        for share in (0, 0.1, 0.3, 0.5, 1):
            # Without phrase labels, phrase accuracy says nothing of which epoch is best, so the sentences choose it.
            more = f"--phrase_label_share {share}" + " --metric_for_best_model accuracy" * (share == 0)
            yield _phrases(scale, encoder, start, f"share-{share}", more=more)


Design = Callable[[Scale], Iterator[Run]]
TABLES: dict[str, Design] = {one.__name__: one for one in (tracenet, composition, transfer, masking, static, word_loss)}
SWEEPS: dict[str, Design] = {one.__name__: one for one in (masking_probability, layers, aggregation, label_share)}


def stand_in(scale: Scale, run: Run) -> Run:
    """The table's run that is trained just as this one of a sweep, or else this one."""
    wanted = (run.task, run.encoder, scale.shared.get(run.variant))
    runs = (own for design in TABLES.values() for own in design(scale))
    return next((own for own in runs if (own.task, own.encoder, own.variant) == wanted), run)
