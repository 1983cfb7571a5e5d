"""The papers' tables and sweeps, as lists of runs."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from .runs import SENTIWORDNET, VECTORS, Run, Scale
from .static_baselines import NETWORKS
from .tree_baselines import TREE_NETWORKS


def _joined(separator: str, *parts: str) -> str:
    return separator.join(part for part in parts if part)


def _options(scale: Scale, model_type: str, task: str, overrides: str = "", more: str = "") -> str:
    config = f"--config_overrides {overrides}" if overrides else ""
    for_task = _sampling(scale, task), scale.task_options.get(task, "")
    return _joined(" ", f"--model_type {model_type}", config, more, scale.options, *for_task)


def _sampling(scale: Scale, task: str) -> str:
    if task not in scale.samples:
        return ""
    return "--max_train_samples {} --max_eval_samples {}".format(*scale.samples[task])


def _tracenet(scale: Scale, variants: Mapping[str, str], attacked: Collection[str] = ()) -> Iterator[Run]:
    """Runs by variant and config overrides. A table's, unlike a sweep's, are `attacked` too, on SST."""
    attacks = f"--attacks --draws {scale.draws} --vectors {VECTORS} --sentiwordnet {SENTIWORDNET}"
    for task in scale.tracenet_tasks if attacked else scale.swept_tasks:
        for encoder, start in scale.tracenet_encoders.items():
            for variant, overrides in variants.items():
                model_type = "plain" if variant == "plain" else "tracenet"
                scoring = attacks if variant in attacked and task == "sst5" else ""
                yield Run(encoder, variant, task, start, _options(scale, model_type, task, overrides), scoring=scoring)


def _phrases(
    scale: Scale, encoder: str, start: str, variant: str = "sentibert", overrides: str = "", more: str = ""
) -> Run:
    """Training on SST's phrases."""
    if "masked_lm" not in overrides:
        overrides = _joined(",", scale.pretraining, overrides)
    if "masked_lm=true" in overrides:
        more = _joined(" ", more, f"--opinion_words {SENTIWORDNET}")
    options = _options(scale, "sentibert", "sst-phrase", overrides, more)
    return Run(encoder, variant, "sst-phrase", start, options, scoring="--analysis")


def _tuned(scale: Scale, pretrained: Run, task: str, variant: str, start: str | None = None) -> Run:
    """Fine-tuning, from the pre-trained model or else from `start`, on the trees of the pre-trained model's parser."""
    options = _options(scale, "sentibert", task, "masked_lm=false")
    parser = None if task.startswith("sst") else pretrained
    return Run(pretrained.encoder, variant, task, start or pretrained, options, parser)


def _on_sst(run: Run, *options: str) -> Run:
    """The run with further options, if its task is one of SST's."""
    return replace(run, options=_joined(" ", run.options, *options)) if run.task.startswith("sst") else run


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


def headlines(scale: Scale) -> Iterator[Run]:
    """Each paper's main comparison, on SST: a part of `tracenet` and of `composition`."""
    for run in (*tracenet(scale), *composition(scale)):
        if run.task.startswith("sst") and run.variant in ("tracenet", "plain", "sentibert", "mean"):
            yield run


def transfer(scale: Scale) -> Iterator[Run]:
    """SentiBERT's tables 2 and 3: with and without pre-training on SST's phrases."""
    for encoder, start in scale.sentibert_encoders.items():
        pretrained = _phrases(scale, encoder, start)
        for task in scale.transfer_tasks:
            yield _tuned(scale, pretrained, task, "pretrained")
            yield _tuned(scale, pretrained, task, "not-pretrained", start)


def masking(scale: Scale) -> Iterator[Run]:
    """SentiBERT's table 2: pre-training with and without masked language modelling."""
    for encoder, start in scale.masking_encoders.items():
        for variant, switch in {"masked": "true", "unmasked": "false"}.items():
            pretrained = _phrases(scale, encoder, start, variant, f"masked_lm={switch}", scale.masking_options)
            yield pretrained
            for task in scale.masking_tasks:
                yield _on_sst(_tuned(scale, pretrained, task, variant), scale.sst_tuning_options)


def static(scale: Scale) -> Iterator[Run]:
    """The models on word vectors, in both papers' table 1."""
    for task in scale.tracenet_tasks:
        options = _joined(" ", "--model_type tracenet --preset paper", _sampling(scale, task))
        yield Run("vectors", "tracenet", task, VECTORS, options)
        for network in NETWORKS:
            yield Run("vectors", network, task, VECTORS)
    for variant, kind in {"sentibert": "attention", "gcn": "gcn", "tree_lstm": "tree_lstm"}.items():
        options = f"--model_type sentibert --config_overrides composition={kind}"
        yield Run("vectors", variant, "sst-phrase", VECTORS, options, scoring="--analysis")
    for network in TREE_NETWORKS:
        yield Run("vectors", network, "sst-phrase", VECTORS)


def word_loss(scale: Scale) -> Iterator[Run]:
    """SentiBERT's table 9: with and without a loss on words."""
    for encoder, start in scale.sentibert_encoders.items():
        for weight in (0, 1):
            yield _phrases(scale, encoder, start, f"word-loss-{weight}", f"word_loss_weight={weight}")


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


def _with_shares(scale: Scale) -> Iterator[tuple[Run, str]]:
    """Pre-training on each share of the phrase labels, and the options that thin them."""
    for encoder, start in scale.sentibert_encoders.items():
        for share in (0, 0.1, 0.3, 0.5, 1):
            thinning = f"--phrase_label_share {share}"
            # Without phrase labels, phrase accuracy says nothing of which epoch is best, so sentences choose it.
            choosing = "--metric_for_best_model accuracy" if share == 0 else ""
            yield _phrases(scale, encoder, start, f"share-{share}", more=_joined(" ", thinning, choosing)), thinning


def label_share(scale: Scale) -> Iterator[Run]:
    """SentiBERT's figure 6: pre-training, and then fine-tuning, which on SST has the same share of phrase labels."""
    for pretrained, thinning in _with_shares(scale):
        yield pretrained
        for task in scale.share_tasks:
            tuned = _tuned(scale, stand_in(scale, pretrained), task, pretrained.variant)
            yield _on_sst(tuned, thinning, scale.sst_tuning_options)


Design = Callable[[Scale], Iterator[Run]]
TABLES: dict[str, Design] = {
    design.__name__: design for design in (tracenet, composition, headlines, transfer, masking, static, word_loss)
}
SWEEPS: dict[str, Design] = {
    design.__name__: design for design in (masking_probability, layers, aggregation, label_share)
}


def stand_in(scale: Scale, run: Run) -> Run:
    """The table's run that is trained just as this one of a sweep, or else this one."""
    wanted = (run.task, run.encoder, scale.shared.get(run.variant))
    for design in TABLES.values():
        for candidate in design(scale):
            if (candidate.task, candidate.encoder, candidate.variant) == wanted:
                return candidate
    return run
