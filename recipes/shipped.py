"""Rebuilds a shipped model under runs/. Its last stage's adapter/ folder is what the package carries.

A stage that has finished is not run again. tracenet-roberta needs a finished sentibert-roberta under runs/. The other
two learn from the sentibert-roberta that is installed.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from prepare_data import OUT, SEED, prepare
from prepare_languages import MARKED as MARKED_IN_LANGUAGES
from prepare_languages import prepare_languages
from prepare_opinions import OUT as MARKED
from prepare_opinions import prepare_opinions
from prepare_reviews import prepare_reviews

from sentitrace import TraceNetConfig, TraceNetForSequenceClassification
from sentitrace.loading.adapters import read_lora, save_adapter
from sentitrace.loading.models import load_model

DEFAULT = Path("runs", "sentibert-roberta", "reviews", "adapter")
ROBERTA = "--model_name_or_path FacebookAI/roberta-base --model_revision e2da8e2f811d1448a5b465c236feacd80ffbac7b"
MINILM = (
    "--model_name_or_path sentence-transformers/all-MiniLM-L6-v2 "
    "--model_revision 1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
MULTILINGUAL_MINILM = (
    "--model_name_or_path sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 "
    "--model_revision e8f8c211226b894fcb81acc59f3b34ba3efd5f42 --lora_rank 32"
)
XLM_ROBERTA = (
    "--model_name_or_path FacebookAI/xlm-roberta-base --model_revision e73636d4f797dec63c3081bb6ed5c7b0bb3f2089 "
    "--lora_rank 8"
)
MULTILINGUAL = "sentibert-multilingual"
ON_SENTENCES = {
    "sentibert-roberta": f"{ROBERTA} --lora_rank 8",
    "sentibert-mini": f"{MINILM} --lora_rank 32 --learning_rate 1e-3 --num_train_epochs 4",
}
VERDICTS = "--config_overrides verdict_head_size=128,root_loss_weight=5"
TEACHER = f"--teacher sentibert-roberta --unlabelled_files {OUT / 'for_teacher.jsonl'}"
ON_REVIEWS = {
    "sentibert-roberta": (
        f"{VERDICTS} --lora_rank 8 --learning_rate 6e-4 --per_device_train_batch_size 16 --num_train_epochs 1"
    ),
    "sentibert-mini": (
        f"{VERDICTS} {TEACHER} --lora_rank 32 --learning_rate 6e-4 --per_device_train_batch_size 16 "
        "--num_train_epochs 0.6"
    ),
    "tracenet-roberta": "--freeze_encoder --per_device_train_batch_size 16 --num_train_epochs 0.45",
}
ONE_PASS = "--augment --warmup_steps 0.04 --eval_strategy no --save_steps 100 --do_train"
# Sentences are learned in the default window. Parsing costs the cube of a window's length, so this is no larger.
WINDOW_SIZE = 256
FROM_MULTILINGUAL_ENCODER = (
    f"--model_type sentibert {VERDICTS},language=multilingual,window_size={WINDOW_SIZE} "
    "--learning_rate 6e-4 --per_device_train_batch_size 16"
)

# Files with their weights, where SST's is 1. A text's label weighs as much as a tree's root does, and the tree's
# phrases come on top. A file that stands twice is seen twice in an epoch.
Files = Sequence[tuple[str, float]]
SENTENCE_FILES: Files = [
    ("dynasent_r1.jsonl", 1.5),
    ("dynasent_r2.jsonl", 2),
    ("products.jsonl", 1),
    ("tweets.jsonl", 1),
    ("editorials.jsonl", 1),
    ("film_reviews.jsonl", 2),
    ("generated_reviews.jsonl", 1.5),
    ("generated_patterns.jsonl", 1.5),
    ("generated_faces.jsonl", 1.5),
    ("generated_trees.txt", 0.7),
]
REVIEW_FILES: Files = [
    ("dynasent_r1.jsonl", 1),
    ("dynasent_r1_train.jsonl", 1.5),
    ("dynasent_r2.jsonl", 1),
    *[("dynasent_r2_train.jsonl", 1.5)] * 2,
    ("dynasent_model_labelled.jsonl", 1),
    *[("written_sentences.jsonl", 1.2)] * 2,
    *[("written_reviews.jsonl", 1.5)] * 2,
    ("lists.jsonl", 0.7),
    ("cebab.jsonl", 1.3),
    ("clothing.jsonl", 1),
    ("survey.jsonl", 1),
    ("long_film_reviews.jsonl", 1),
    ("tweets.jsonl", 0.7),
    ("generated_reviews.jsonl", 0.7),
    ("generated_patterns.jsonl", 0.7),
    ("generated_faces.jsonl", 0.7),
    ("generated_trees.txt", 0.5),
]
MULTILINGUAL_FILES: Files = [
    *[("languages_reviews.jsonl", 1.5), ("languages_posts.jsonl", 1.5)] * 2,
    ("dynasent_r1.jsonl", 1.5),
    ("dynasent_r1_train.jsonl", 1.5),
    ("dynasent_r2.jsonl", 1.5),
    ("dynasent_r2_train.jsonl", 1.5),
    ("written_sentences.jsonl", 1.2),
    ("written_reviews.jsonl", 1.5),
    ("cebab.jsonl", 1.3),
    ("survey.jsonl", 1),
    ("tweets.jsonl", 0.7),
    ("generated_patterns.jsonl", 0.7),
    ("generated_faces.jsonl", 0.7),
    ("generated_trees.txt", 0.5),
]
# People labelled these. Calibration reads the parts of them that training held out.
CALIBRATION_FILES = ("dynasent_r1", "dynasent_r1_train", "dynasent_r2", "dynasent_r2_train", "cebab", "survey")


@dataclass(frozen=True)
class Recipe:
    """The stages of one model. `options` go to each of them."""

    name: str
    data: Path
    processes: int
    options: Sequence[str]

    def folder(self, stage: str) -> Path:
        """Where a stage's model goes."""
        return Path("runs", self.name, stage)

    def run(self, stage: str, result: str, *options: object, processes: int = 1) -> None:
        """Run the training program, unless it has written that result for the stage."""
        if (self.folder(stage) / f"{result}_results.json").exists():
            return
        program = [sys.executable, "-m", "sentitrace", "train"]
        if processes > 1:
            program[1:1] = ["-m", "torch.distributed.run", "--nproc_per_node", str(processes)]
        # The heads have stages of their own, with far more text.
        arguments = [*options, "--no_refit_heads", "--seed", SEED, "--output_dir", self.folder(stage), *self.options]
        subprocess.run([*program, *map(str, arguments)], check=True)

    def sources(self, files: Files) -> list[object]:
        """The options that name SST and those files."""
        if self.name == "sentibert-mini":
            # MiniLM's vocabulary has no emoji, so to it those examples are noise.
            files = [(file, weight) for file, weight in files if file != "generated_faces.jsonl"]
        return [
            *("--task_name", "sst5", "--data_dir", self.data / "sst"),
            *("--extra_files", *(OUT / file for file, _ in files)),
            *("--extra_weights", *(weight for _, weight in files)),
        ]

    def learn_sentences(self) -> None:
        """Train SentiBERT from its pretrained encoder."""
        settings = f"--model_type sentibert {ON_SENTENCES[self.name]} --config_overrides language=en"
        training = "--augment --eval_delay 2 --average_checkpoints --do_train"
        self.run("sentences", "train", *settings.split(), *training.split(), *self.sources(SENTENCE_FILES))
        config = self.folder("sentences") / "adapter" / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | {"window_size": WINDOW_SIZE}, indent=2) + "\n")

    def borrow_encoder(self) -> None:
        """Put untrained TraceNet layers on the default model's encoder, beside its opinions and sentence weights."""
        default, _ = load_model(DEFAULT)
        shared = ("text_config", "id2label", "window_size", "language", "encoder_name", "encoder_revision", "topics")
        shared_heads = ("verdict_head_size", "opinion_head_size")
        settings = {name: getattr(default.config, name) for name in (*shared, *shared_heads)}
        torch.manual_seed(SEED)
        model = TraceNetForSequenceClassification(TraceNetConfig(phrase_loss_weight=0.5, **settings), default.encoder)
        weights = {name: tensor for name, tensor in default.state_dict().items() if not name.startswith("classifier.")}
        model.load_state_dict(weights, strict=False)
        save_adapter(model, read_lora(DEFAULT), self.folder("sentences") / "adapter")

    def learn_reviews(self) -> None:
        """Go on for an epoch at most, with whole reviews and more kinds of text."""
        start = ["--model_name_or_path", self.folder("sentences") / "adapter", *ON_REVIEWS[self.name].split()]
        self.run("reviews", "train", *start, *ONE_PASS.split(), *self.sources(REVIEW_FILES), processes=self.processes)

    def learn_languages(self) -> None:
        """Train the multilingual encoder in one stage, on English and on the written texts, with their opinions."""
        settings = f"{MULTILINGUAL_MINILM} {FROM_MULTILINGUAL_ENCODER} {TEACHER} {ONE_PASS} --num_train_epochs 1"
        data = [*self.sources(MULTILINGUAL_FILES), "--opinion_files", MARKED_IN_LANGUAGES]
        self.run("reviews", "train", *settings.split(), *data, processes=self.processes)

    def fit(self, result: str, *options: object) -> None:
        """Fit a part on the adapter, and so on the weights as they ship, in half precision."""
        self.run("reviews", result, "--model_name_or_path", self.folder("reviews") / "adapter", *options)

    def build(self) -> None:
        """Run every stage."""
        if self.name == MULTILINGUAL:
            self.learn_languages()
        elif self.name in ON_SENTENCES:
            self.learn_sentences()
            self.learn_reviews()
        else:
            self.borrow_encoder()
            self.learn_reviews()
        held_out = self.sources([(f"{name}.jsonl", 1) for name in CALIBRATION_FILES])
        self.fit("calibration", "--calibrate", "--max_eval_samples", 200, *held_out)
        if self.name != "tracenet-roberta":
            marked = [MARKED, MARKED_IN_LANGUAGES] if self.name == MULTILINGUAL else [MARKED]
            self.fit("opinions", "--fit_opinions", "--opinion_files", *marked)
        texts = OUT / ("languages_for_effects.jsonl" if self.name == MULTILINGUAL else "for_effects.jsonl")
        self.fit("effects", "--fit_effects", "--per_device_eval_batch_size", 128, "--train_file", texts)


def main() -> None:
    """Prepare the data, and build one model."""
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options, such as --bf16, go to the training.")
    parser.add_argument("name", choices=[*ON_REVIEWS, MULTILINGUAL])
    parser.add_argument("data", type=Path, help="The folder of the public data sets.")
    parser.add_argument("--processes", type=int, default=1, help="How many share the training on reviews.")
    arguments, others = parser.parse_known_args()
    prepare(arguments.data)
    prepare_reviews(arguments.data)
    prepare_opinions(arguments.data, MARKED)
    prepare_languages()
    Recipe(arguments.name, arguments.data, arguments.processes, others).build()


if __name__ == "__main__":
    main()
