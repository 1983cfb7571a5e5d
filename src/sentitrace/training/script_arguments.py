"""The flags of transformers' run_glue.py and run_classification.py. Nothing here imports transformers."""

from dataclasses import dataclass

from ..common.errors import InputError
from ..common.problems import REGRESSION, SINGLE_LABEL
from .arguments import DataArguments, ModelArguments, option

GLUE = "nyu-mll/glue"
# Each task's measure. sst2 is a task of our own, on the treebank.
GLUE_TASKS = {
    "cola": "matthews_correlation",
    "mnli": "accuracy",
    "mrpc": "f1",
    "qnli": "accuracy",
    "qqp": "f1",
    "rte": "accuracy",
    "stsb": "pearson",
    "wnli": "accuracy",
}
RENAMED_FLAGS = {
    "evaluation_strategy": "eval_strategy",
    "label_column_name": "label_column",
    "no_cuda": "use_cpu",
    "text_column_name": "text_column_names",
    "use_auth_token": "token",
    "warmup_ratio": "warmup_steps",
}
# Those that have no meaning here, and why.
IDLE_FLAGS = {
    "config_name": "the config is that of --model_name_or_path; see --config_overrides",
    "ignore_mismatched_sizes": "new classes always get a new classifier",
    "logging_dir": "Trainer no longer takes it",
    "overwrite_cache": "no tokens are cached",
    "overwrite_output_dir": "a folder that holds another run's work is never overwritten",
    "pad_to_max_length": "each batch is padded to its longest text",
    "preprocessing_num_workers": "one process reads the texts",
    "remove_columns": "only the text and label columns are trained on",
    "shuffle_seed": "--seed sets the order",
    "shuffle_train_dataset": "the training data is always shuffled",
    "tokenizer_name": "the tokenizer is that of --model_name_or_path",
    "trust_remote_code": "no model's or data set's own code is run",
    "use_fast_tokenizer": "the tokenizer is always a fast one",
}


@dataclass
class ScriptArguments:
    """Those of the two scripts' flags that have a meaning here."""

    max_seq_length: int | None = option("The tokens in a window. A longer text is read in several, and never cut.")
    text_column_names: str | None = option("Columns to join into one text, split by commas.")
    text_column_delimiter: str = option("What joins them. \\n is a line break.", " ")
    do_regression: bool = option("true is --problem_type regression; false keeps fractions as classes.")
    metric_name: str | None = option("A measure to report and to choose the checkpoint by, such as f1.")
    max_predict_samples: int | None = option("Predict only the first so many examples.")
    train_split_name: str | None = option("The Hub data set's split to train on.")
    validation_split_name: str | None = option("Its split to validate on.")
    test_split_name: str | None = option("Its split to predict.")
    remove_splits: str | None = option("Its splits to leave out, split by commas.")
    cache_dir: str | None = option("Where downloaded models and data sets are kept.")
    token: str | None = option("The Hub token for private models and data sets.")

    @property
    def split_names(self) -> dict[str, str]:
        """The data set's name for each of our splits that the user has named."""
        names = {"train": self.train_split_name, "validation": self.validation_split_name, "test": self.test_split_name}
        return {split: name for split, name in names.items() if name}

    def apply(self, model: ModelArguments, data: DataArguments) -> None:
        """Set those of our own options that these stand for."""
        if self.max_seq_length is not None:
            window = f"window_size={self.max_seq_length}"
            model.config_overrides = ",".join(filter(None, [window, model.config_overrides]))
        if self.text_column_names and data.text_column:
            raise InputError("Give --text_column or --text_column_names, not both.")
        if self.do_regression:
            if data.problem_type not in (None, REGRESSION):
                raise InputError(f"--do_regression does not go with the problem type {data.problem_type}.")
            data.problem_type = REGRESSION
        if self.max_predict_samples is not None and self.max_predict_samples < 1:
            raise InputError(f"--max_predict_samples must be at least 1, but is {self.max_predict_samples}.")


def take_glue_task(data: DataArguments) -> str | None:
    """If --task_name is one of GLUE's, return it, and put its data set and columns in its place."""
    task = (data.task_name or "").lower()
    if task not in GLUE_TASKS:
        return None
    data.task_name = None
    data.problem_type = REGRESSION if task == "stsb" else SINGLE_LABEL
    if task == "qnli" and not data.text_column:
        # The other tasks' columns have the usual names.
        data.text_column, data.pair_column = "question", "sentence"
    if data.data_dir and not data.sources:
        data.dataset_name = data.data_dir
    elif not data.sources:
        data.dataset_name, data.dataset_config_name = GLUE, task
    return task
