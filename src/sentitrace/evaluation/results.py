"""What `sentitrace evaluate --json` prints. Accuracies and the like are fractions."""

from typing import NotRequired, TypedDict


class RivalScores(TypedDict):
    """The accuracy of the model given by `--against`, and the p-value of its difference from the first."""

    accuracy: float
    p_value: float | None


class Comparison(TypedDict):
    """The accuracy over several draws of the texts and, if there is a second model, that one's."""

    accuracy: float
    draws: int
    deviation: float
    against: NotRequired[float]
    p_value: NotRequired[float | None]


class BinScores(TypedDict):
    """One bin of an analysis."""

    count: int
    accuracy: float | None


# By analysis, and then by bin.
Analyses = dict[str, dict[str, BinScores]]


class MethodScores(TypedDict):
    """One way of ranking words. `cost` is its time as a multiple of the time for the label alone."""

    comprehensiveness: float
    top_comprehensiveness: float
    sufficiency: float
    masked_comprehensiveness: float
    masked_sufficiency: float
    agreement: float | None
    cost: float


class ExplanationScores(TypedDict):
    """Every way of ranking words, on the same texts."""

    texts: int
    texts_with_rationales: int
    methods: dict[str, MethodScores]


class ClassScores(TypedDict):
    """One class's scores, and how many examples have it."""

    precision: float
    recall: float
    f1: float
    count: int


class ClassReport(TypedDict, total=False):
    """Each class's scores, and the count of examples by true class and then by predicted one."""

    classes: dict[str, ClassScores]
    confusion_matrix: dict[str, dict[str, int]]


class Scores(ClassReport, total=False):
    """Everything that was measured. An attack that was left out is None."""

    examples: int
    accuracy: float
    macro_f1: float
    average_recall: float
    micro_f1: float
    mean_pearson: float
    f1: float
    precision: float
    recall: float
    average_precision: float
    mse: float
    mae: float
    pearson: float
    spearmanr: float
    phrase_accuracy: float
    node_accuracy: float
    given_tree_accuracy: float
    bracket_f1: float
    target_f1: float
    expression_f1: float
    triplet_f1: float
    exact_triplet_f1: float
    against: RivalScores
    analysis: Analyses
    attacks: dict[str, Comparison | None]
    explanations: ExplanationScores
