"""What a run is, and the scales at which the experiments can be run."""

from dataclasses import dataclass, field

from sentitrace.corpora.tasks import EMOTIONS

MINILM = {"minilm": "sentence-transformers/all-MiniLM-L6-v2"}
BERT = {"bert": "google-bert/bert-base-uncased"}
ROBERTA = {"roberta": "FacebookAI/roberta-base"}
XLNET = {"xlnet": "xlnet/xlnet-base-cased"}
# In a run's options, these stand for the files that the command line names.
VECTORS = "{vectors}"
SENTIWORDNET = "{sentiwordnet}"


@dataclass(frozen=True)
class Scale:
    """How large the experiments are. Encoders are by short name.

    Attributes:
        masking_encoders: Those on which masked language modelling is compared, so they need a trained head for it.
        masking_tasks: Those that are fine-tuned on after pre-training with and without it.
        swept_tasks: Those of TraceNet's sweeps.
        share_tasks: Those that are fine-tuned on after pre-training on a share of the phrase labels.
        samples: How many examples to train and to validate on, for the tasks that are cut down.
        options: Training options for every run.
        task_options: Further ones, by task.
        masking_options: Further ones for the pre-training on `masking_encoders`.
        sst_tuning_options: Further ones for the fine-tuning on those of `masking_tasks` and `share_tasks` that are SST.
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
    masking_tasks: tuple[str, ...] = ()
    swept_tasks: tuple[str, ...] = ("sst5",)
    share_tasks: tuple[str, ...] = ("sst5",)
    options: str = ""
    masking_options: str = ""
    sst_tuning_options: str = ""
    samples: dict[str, tuple[int, int]] = field(default_factory=dict)
    pretraining: str = "masked_lm=false"
    task_options: dict[str, str] = field(default_factory=dict)
    shared: dict[str, str] = field(default_factory=dict)


_PAPERS_TRANSFER = ("sst2", "sst3", "twitter", *(f"emoint-{emotion}" for emotion in EMOTIONS))
SCALES = {
    "small": Scale(
        "small",
        seeds=3,
        sweep_seeds=1,
        draws=3,
        tracenet_encoders=MINILM,
        sentibert_encoders=MINILM,
        masking_encoders={"distilbert": "distilbert/distilbert-base-uncased"},
        tracenet_tasks=("sst5", "yelp5"),
        transfer_tasks=(*_PAPERS_TRANSFER, "yelp5"),
        masking_tasks=_PAPERS_TRANSFER,
        masking_options="--num_train_epochs 2",
        sst_tuning_options="--num_train_epochs 1",
        samples={"twitter": (6000, 1000), "yelp5": (1500, 200)},
        task_options={"twitter": "--num_train_epochs 2", "yelp5": "--num_train_epochs 2"},
        shared={
            "masking-0": "tracenet-unmasked",
            "masking-0.3": "tracenet",
            "layers-3": "tracenet",
            "state-mean": "tracenet",
            "share-1": "sentibert",
        },
    ),
    # For the `headlines` table alone.
    "base": Scale(
        "base",
        seeds=1,
        sweep_seeds=1,
        draws=1,
        tracenet_encoders=ROBERTA,
        sentibert_encoders=ROBERTA,
        masking_encoders={},
        tracenet_tasks=("sst5",),
        transfer_tasks=(),
        options="--lora_rank 8",
        task_options={"sst5": "--num_train_epochs 2", "sst-phrase": "--num_train_epochs 1"},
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
        transfer_tasks=(*_PAPERS_TRANSFER, "yelp5", "emocontext"),
        masking_tasks=(*_PAPERS_TRANSFER, "emocontext"),
        swept_tasks=("sst5", "yelp5"),
        share_tasks=("sst5", "sst3", "twitter"),
        options="--preset paper",
        pretraining="masked_lm=true",
    ),
}


@dataclass(frozen=True)
class Run:
    """One training, and its scores on the test split.

    Attributes:
        start: An encoder; or the run whose model, of the same seed, this one goes on from.
        options: For `sentitrace train`. Empty for the networks of static_baselines.py and tree_baselines.py.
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
