"""What to train, and on what. Nothing here imports transformers, so that --help answers at once."""

from dataclasses import dataclass, field
from typing import Any

from ..common.problems import PROBLEM_TYPES
from ..corpora import TASK_HELP


def option(text: str, default: object = None, **metadata: object) -> Any:
    """A dataclass field that `HfArgumentParser` turns into a flag. Like `field`, it stands for a value of any type."""
    return field(default=default, metadata={"help": text, **metadata})


@dataclass
class ModelArguments:
    """What to train."""

    model_name_or_path: str = field(
        metadata={"help": "A pretrained encoder, a text file of word vectors, or a model of ours to go on from."}
    )
    model_type: str | None = option("Needed when starting from an encoder.", choices=["tracenet", "sentibert", "plain"])
    model_revision: str | None = option("The branch, tag or commit of a Hub model.")
    preset: str | None = option("The paper's own model settings and optimiser, instead of ours.", choices=["paper"])
    config_overrides: str | None = option("Config fields, as in head_size=128,masked_lm=true.")
    lora_rank: int = option("Train a LoRA adapter of this rank on the encoder. 0 trains all its weights.", 0)
    freeze_encoder: bool = option("Train only the layers above the encoder. That keeps a model's opinions.", False)
    opinion_words: str | None = option("For masked_lm: a word list, a SentiWordNet file, or sentiwordnet for NLTK's.")
    parser: str | None = option("A SentiBERT model whose trees are given to the training texts that have none.")


@dataclass
class DataArguments:
    """What to train on: a task, a Hub data set or files."""

    task_name: str | None = option(f"{TASK_HELP} Or one of GLUE's: cola, mnli, mrpc, qnli, qqp, rte, stsb, wnli.")
    data_dir: str | None = option("The task's folder. Without it, the task is downloaded into a cache.")
    dataset_name: str | None = option("A data set on the Hub.")
    dataset_config_name: str | None = option("That data set's configuration.")
    train_file: str | None = option("A CSV, TSV, Excel, JSON, JSON Lines, Parquet or Penn tree file.")
    validation_file: str | None = option("Likewise. Without validation data, a tenth of the training data is held out.")
    test_file: str | None = option("For --do_predict, which otherwise takes the validation data. Labels are optional.")
    extra_files: list[str] | None = option(
        "More labelled files to train on at once, with the same classes or just negative, neutral and positive. "
        "A tenth of each, up to 200 examples, is held out."
    )
    extra_weights: list[float] | None = option("Each extra file's weight in the loss. The main data's is 1.")
    opinion_files: list[str] | None = option(
        "JSON Lines of texts with marked opinions, for --do_train or --fit_opinions."
    )
    teacher: str | None = option(
        "A model whose answers on the --unlabelled_files are learned: its probabilities, sentences and opinions."
    )
    unlabelled_files: list[str] | None = option("Texts for the --teacher to label. They may be the only data.")
    text_column: str | None = option("The text's column, if it has none of the usual names.")
    label_column: str | None = option("The label's column, if it has none of the usual names.")
    pair_column: str | None = option("The column of a second text, such as an aspect, if it has no usual name.")
    problem_type: str | None = option(
        "By default, lists of labels are multi-label, and numbers with fractions are a regression.",
        choices=PROBLEM_TYPES,
    )
    class_weights: str | None = option("Each class's weight in the loss: balanced, or as in negative=3,neutral=2.")
    label_order: list[str] | None = option("The labels from most negative to most positive, split by spaces or commas.")
    phrase_label_share: float = option("Keep a seeded share of the labels below the trees' roots.", 1.0)
    max_train_samples: int | None = option("Train on a seeded sample of this many examples.")
    max_eval_samples: int | None = option("Validate on a seeded sample of this many examples.")

    @property
    def sources(self) -> list[object]:
        """Those that are given of a task, a Hub data set and files."""
        files = self.train_file or self.validation_file or self.test_file
        return [source for source in (self.task_name, self.dataset_name, files) if source]

    @property
    def is_only_taught(self) -> bool:
        """Whether the teacher's answers are all that there is to train on."""
        return bool(self.teacher) and not (self.task_name or self.dataset_name or self.train_file)


RUN_HELP = {
    "do_train": "Train, keeping the checkpoint that validates best. Run the same command again to resume.",
    "augment": "Vary the training texts' case and punctuation, and join some in pairs.",
    "average_checkpoints": "Keep the mean of the saved checkpoints' weights if it validates better than the best.",
    "calibrate": "Scale the probabilities to suit the validation data, after any training.",
    "fit_effects": "Fit word effects on the training texts, after any training. Alone, it needs no labels.",
    "fit_opinions": "Learn opinions from --opinion_files with the rest of the model frozen, after any training.",
    "refit_heads": "After training, fit again the effects and opinions that the model had. --no_refit_heads does not.",
    "early_stopping_patience": "Stop after this many validations in a row that are no better than the best.",
    "early_stopping_threshold": "How much better counts as better.",
    "do_eval": "Score the validation data.",
    "do_predict": "Write predictions.jsonl for the test data, and score it if it has labels.",
    "push_to_hub": "At the end, push the model to --hub_model_id, privately unless --hub_private_repo false.",
    "output_dir": "Where the model, its checkpoints and its metrics go.",
    "learning_rate": "The encoder's peak learning rate. By default it suits the encoder.",
    "head_learning_rate": "The peak learning rate of the layers above the encoder.",
    "num_train_epochs": "By default 3, or up to 8 for a small data set.",
}
