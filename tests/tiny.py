"""Tiny random encoders, tokenizers and models, built without a download."""

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from sentitrace import SentiBertForPhraseClassification, TraceNetForSequenceClassification
from sentitrace.common.label_values import SENTIMENT_LABELS

MODELS = {"tracenet": TraceNetForSequenceClassification, "sentibert": SentiBertForPhraseClassification}
TEXTS = [
    "Not bad.",
    "The soup wasn't hot, although the bread was lovely and the staff were kind.",
    "Is it good? No.",
    "dull",
    "A warm (and very funny) film, with a weak ending!",
]
TREES = [
    "(3 (2 (2 The) (2 soup)) (3 (3 (2 was) (4 lovely)) (2 .)))",
    "(1 (1 (2 is) (2 n't)) (3 (2 very) (3 good)))",
    "(0 dull)",
]
_SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
_IDS = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
# Each architecture's kind of tokenizer, and its config.
ENCODERS = {
    "bert": ("wordpiece", _SIZES | {"max_position_embeddings": 64, "pad_token_id": 1}),
    "roberta": ("bytes", _SIZES | _IDS | {"max_position_embeddings": 66}),
    "xlm-roberta": ("unigram", _SIZES | _IDS | {"max_position_embeddings": 66}),
    "distilbert": (
        "wordpiece",
        {"dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 32, "max_position_embeddings": 64, "pad_token_id": 1},
    ),
    "modernbert": ("bytes", _SIZES | _IDS | {"max_position_embeddings": 64, "cls_token_id": 0, "sep_token_id": 2}),
    "xlnet": ("unigram", _IDS | {"d_model": 16, "n_layer": 2, "n_head": 2, "d_inner": 32}),
}
_SPECIAL = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>", "mask_token": "<mask>"}


def make_tokenizer(architecture):
    kind = ENCODERS[architecture][0]
    corpus = [*TEXTS, "abcdefghijklmnopqrstuvwxyz 0123456789 ;:"]
    options = {"special_tokens": list(_SPECIAL.values()), "show_progress": False}
    if kind == "wordpiece":
        letters = "abcdefghijklmnopqrstuvwxyz0123456789"
        pieces = [*_SPECIAL.values(), *letters, *".,!?'();", *(f"##{letter}" for letter in letters)]
        pieces += ["the", "soup", "was", "not", "bad", "good", "and", "love", "##ly", "film", "is", "it", "dull"]
        core = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="<unk>"))
        core.normalizer, core.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        core.decoder = decoders.WordPiece()
    elif kind == "bytes":
        core = Tokenizer(models.BPE())
        core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        core.train_from_iterator(corpus, trainers.BpeTrainer(vocab_size=330, initial_alphabet=alphabet, **options))
    else:
        core = Tokenizer(models.Unigram())
        core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        core.train_from_iterator(corpus * 3, trainers.UnigramTrainer(vocab_size=110, unk_token="<unk>", **options))
    template = "$A </s> <s>:2" if architecture == "xlnet" else "<s> $A </s>"
    pair = "$A </s> $B:1 </s>:1 <s>:2" if architecture == "xlnet" else "<s> $A </s> $B:1 </s>:1"
    core.post_processor = processors.TemplateProcessing(template, pair, [("<s>", 0), ("</s>", 2)])
    types = ["token_type_ids"] if architecture in ("bert", "xlnet") else []
    return PreTrainedTokenizerFast(
        tokenizer_object=core,
        padding_side="left" if architecture == "xlnet" else "right",
        model_input_names=["input_ids", "attention_mask", *types],
        **_SPECIAL,
    )


def save_encoder(architecture, folder, auto_class=AutoModel):
    tokenizer = make_tokenizer(architecture)
    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, vocab_size=len(tokenizer), **ENCODERS[architecture][1])
    auto_class.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def make_model(kind, encoder_folder, **settings):
    """A model whose new layers have large random weights, so that a mistake anywhere moves the output."""
    torch.manual_seed(0)
    defaults = {"head_size": 8, "id2label": dict(enumerate(SENTIMENT_LABELS))}
    defaults |= {"attention_temperature": 4.0} if kind == "sentibert" else {}
    model = MODELS[kind].from_encoder(encoder_folder, **defaults | settings)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if not name.startswith("encoder."):
                parameter.add_(0.3 * torch.randn_like(parameter))
    return model
