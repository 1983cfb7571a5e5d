"""Keeps a model's effects and opinions through a training that would outdate them."""

import logging
import random
from dataclasses import replace

import torch

from ..common.errors import InputError
from ..evaluation.scoring import in_chunks
from .heads.effects import check_enough_text
from .heads.opinions import MIN_OPINIONS, check_marked_texts
from .options import Options
from .run_data import RunData
from .run_model import RunModel
from .teaching import marked_by

logger = logging.getLogger(__name__)

# The head has only to follow the encoder, which takes far less text than learning opinions does.
_MOST_WORDS = 60_000
_TEXTS_AT_ONCE = 512


def plan_refitting(options: Options, start: RunModel, data: RunData) -> RunData:
    """Switch on --fit_effects if the model had effects, and have it mark opinions for itself while it still can."""
    run = options.run
    if not (run.do_train and run.refit_heads and run.should_save):
        return data
    if start.old_effects and not run.fit_effects:
        run.fit_effects = _can_refit_effects(options, start, data)
    if start.info.has_opinions and not (data.marked or run.fit_opinions or options.model.freeze_encoder):
        data = _with_own_opinions(options, start, data)
    heads = [name for name, is_kept in (("effects", run.fit_effects), ("opinions", data.own_opinions)) if is_kept]
    if heads and (start.old_effects or data.own_opinions):
        logger.warning("The %s will be fitted again after training. --no_refit_heads skips that.", " and ".join(heads))
    return data


def _can_refit_effects(options: Options, start: RunModel, data: RunData) -> bool:
    try:
        check_enough_text(start.explainer(options.run.per_device_eval_batch_size).reader, data.passages)
    except InputError as error:
        logger.warning("The effects cannot be kept. %s", error)
        return False
    return True


def _with_own_opinions(options: Options, start: RunModel, data: RunData) -> RunData:
    run = options.run
    distinct = list(dict.fromkeys(example.text for example in data.train))
    texts = []
    word_count = 0
    for text in random.Random(run.seed).sample(distinct, len(distinct)):
        texts.append(text)
        word_count += len(text.split())
        if word_count >= _MOST_WORDS:
            break
    start.model.to(run.device)
    explainer = start.explainer(run.per_device_eval_batch_size)
    marked = []
    for chunk in in_chunks(texts, _TEXTS_AT_ONCE):
        with torch.autocast(run.device.type, torch.bfloat16, enabled=run.bf16):
            marked += [marked_by(result, explainer.info) for result in explainer(chunk, brief=True)]
    try:
        check_marked_texts(marked)
    except InputError:
        logger.warning("The opinions cannot be kept: the model finds under %d in the training texts.", MIN_OPINIONS)
        return data
    return replace(data, own_opinions=marked)
