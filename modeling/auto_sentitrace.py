"""The entry module of a checkpoint's code: every `auto_map` entry points here.

It imports every travelling module directly. That is the list of files which a checkpoint carries, and some
versions of transformers fetch only an entry module's direct imports. `check_transformers` must come before any
other module that imports transformers. An ordinary model's copy lacks the lines of the papers' baselines.
"""

# ruff: noqa: F401
from ..common.errors import InputError
from ..common.label_values import label_number
from ..common.problems import value_at
from ..configuration.check_transformers import OLDEST_TRANSFORMERS
from ..configuration.checkpoint_code import write_checkpoint_code
from ..configuration.configuration_base import SentiTraceConfig
from ..configuration.configuration_plain import PlainConfig
from ..configuration.configuration_sentibert import SentiBertConfig
from ..configuration.configuration_tracenet import TraceNetConfig
from ..configuration.configuration_word_vectors import WordVectorsConfig
from ..inference.aspects import AspectFinder
from ..inference.assembly import assemble
from ..inference.backend import ModelInfo
from ..inference.brief import Brief
from ..inference.deletion import delete_words
from ..inference.direction import isolated
from ..inference.explainer import Explainer
from ..inference.explanation import Explanation
from ..inference.language import is_plainly_not_english
from ..inference.nodes import Nodes
from ..inference.notices import Notice
from ..inference.opinions import check_has_opinions
from ..inference.parsing import parse_windows
from ..inference.parts import Word
from ..inference.phrase_tree import PhraseTree
from ..inference.plurals import number_forms
from ..inference.predictor import plan_batches
from ..inference.quoting import quote_aspect
from ..inference.stored_results import read_fields
from ..inference.svg_canvas import Canvas
from ..inference.svg_drawing import draw_svg
from ..inference.svg_sentences import RunningText
from ..inference.tagged_spans import best_spans
from ..inference.terms import fold
from ..inference.unpadding import window_outputs
from ..inference.wording import signed
from ..tokenization_tree.alignment import align_words
from ..tokenization_tree.collation import TreeCollator
from ..tokenization_tree.detokenization import join_words
from ..tokenization_tree.features import pad_rows
from ..tokenization_tree.lexicon import load_opinion_words
from ..tokenization_tree.lines import line_starts
from ..tokenization_tree.markup import PlainText
from ..tokenization_tree.penn import read_penn, write_penn
from ..tokenization_tree.processing_tree import TreeProcessor
from ..tokenization_tree.scripts import is_unspaced
from ..tokenization_tree.sentences import number_sentences
from ..tokenization_tree.text_reader import Encoding
from ..tokenization_tree.texts import as_text
from ..tokenization_tree.trees import Tree
from ..tokenization_tree.windows import pack_words
from ..tokenization_tree.words import split_words
from .cky import decode_trees
from .composition import Correlation
from .composition_baselines import BaselineComposer
from .effect_head import EffectHead
from .explanation_pipeline import ExplanationPipeline
from .fitted_head import sample_weights
from .losses import class_losses
from .masked_lm import draw_masks
from .modeling_base import SentiTracePreTrainedModel
from .modeling_plain import PlainForSequenceClassification
from .modeling_sentibert import SentiBertForPhraseClassification
from .modeling_tracenet import TraceNetForSequenceClassification
from .modeling_word_vectors import WordVectorsModel
from .node_targets import all_node_targets
from .opinion_head import OpinionLogits
from .opinion_loss import opinion_loss
from .pretrained_encoder import load_encoder
from .span_parser import SpanScorer
from .spans import span_mask
from .sparsemax import sparsemax
from .torch_backend import batch_tokens
from .verdict_head import VerdictHead
from .window_batch import combine_windows
