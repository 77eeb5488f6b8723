"""The shapes of what a run folder stores.

Keys that speak of rows count the task's units, whatever those are.
"""

import re
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from gaopt.runs.construction_records import Constructed, Construction
from gaopt.runs.insight_records import Insights
from gaopt.runs.panel_records import PanelFindings
from gaopt.space.candidate import CandidateRecord

Interval = tuple[float, float] | None
Identity = dict[str, Any]  # What must match for a run to resume.


class About(TypedDict, total=False):
    """What a reader of a search's journal needs besides its fits."""

    dataset: str
    feature_names: list[str]
    free: dict[str, list[Any]]  # The genes that a fit varies at no cost, with their values.
    thrifty: bool  # Whether the search starts with a small population.
    settings: dict[str, Any]  # Those that the search went by, with the defaults filled in.


class Lasting(TypedDict):
    """The keys of an identity that tell of a user's objects, in forms that outlast an upgrade."""

    python: str  # Such as 3.11, whose code no other Python compiles alike.
    any_libraries: Identity
    any_python: Identity


class JournalHeader(About):
    version: int
    identity: Identity
    lasting: NotRequired[Lasting]
    revision: NotRequired[int]  # In version 2 only.


class Takeover(TypedDict):
    """The line from which a later release has gone on with a search of its own."""

    version: int  # Of the lines that follow.
    outdated: list[int]  # The fits above whose scores no longer hold, counted from 1.


class FitLine(CandidateRecord, total=False):
    state: str  # scored, dropped (by a race or the clock), failed or timed-out.
    score: float
    fold_scores: list[float]  # Of the best free setting, or of the folds that ran.
    scores: list[float | None]  # Of all free settings, the last gene changing fastest.
    estimate: float | None  # Of a dropped fit's score.
    error: str | None
    timeout: float | None  # The seconds that a timed-out fit had.
    measures: dict[str, list[float | None]]  # Such as each fold's timings.
    elapsed: float


class Step(TypedDict):
    """One generation, or one round of another strategy. A later line of a `step` replaces it."""

    step: int
    fits: int
    best: float
    best_features: int
    mean: float
    std: float
    feature_share: list[float]  # For each feature, the share of the population that has it.
    diversity: NotRequired[float]
    hypervolume: NotRequired[float]  # Of the front so far, in a search for one.


class ModelRecord(TypedDict):
    """Beside these keys stand those of the task's own `StoredModel`."""

    task: NotRequired[str]
    learner: str
    members: list[CandidateRecord]
    weights: NotRequired[list[float]]
    rule: NotRequired[dict[str, float]]  # Each class's weight in the decision.
    front: list[CandidateRecord]
    arrays: NotRequired[str]  # The digest of model.npz.
    seed: int


class Result(TypedDict):
    """Its scores are as `stats.display.reported` gives them: an error is positive."""

    gaopt: str
    versions: NotRequired[dict[str, str]]
    asked: NotRequired[str]  # A digest of what may differ between two results of one folder.
    asked_besides_limits: NotRequired[str]  # The same without the limits, which only extend it.
    weighted: NotRequired[bool]
    by_time: NotRequired[bool]  # Every fold and hold-out trained on the past only.
    task: NotRequired[str]
    unit: NotRequired[str]
    floor: NotRequired[str]  # The trivial learner behind the keys `majority_...`.
    warnings: NotRequired[list[str]]
    advice: NotRequired[list[str]]
    method: str
    scoring: str


def team_noun(result: Result) -> str:
    """What an ensemble is called. Parsers have no probabilities to blend."""
    return "vote" if unit_of(result) == "sentence" else "blend"


def unit_of(result: Result) -> str:
    """What the result counts, as a noun."""
    return result.get("unit", "row")


def tested_units(result: Result) -> str:
    """Such as `unseen rows`. A warning may be a doubt that they are unseen."""
    return f"{'test' if result.get('warnings') else 'unseen'} {unit_of(result)}s"


def floor_of(result: Result) -> str:
    """What the result calls its trivial learner."""
    return result.get("floor", "majority class")


class Winner(CandidateRecord):
    feature_names: list[str]
    search_score: float
    cost: NotRequired[float]  # Of its features, if costs were given.


_JOIN = re.compile(r"join\d+")


def joins_of(params: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that hold a template which the search composed. Their numbers mean nothing."""
    return {name: value for name, value in params.items() if _JOIN.fullmatch(name)}


class Member(Winner):
    weight: float


class DecisionRule(TypedDict):
    """The model predicts the class whose probability times its weight is the largest."""

    classes: list[str]  # All of them, in the order of the model's probabilities.
    weights: list[float]  # The least is 1.


def threshold_of(rule: DecisionRule) -> tuple[str, float] | None:
    """Of two classes, the one that the rule favours, and the probability above which it wins."""
    if len(weights := rule["weights"]) != 2:
        return None
    return rule["classes"][weights.index(max(weights))], min(weights) / sum(weights)


def rule_in_words(rule: DecisionRule) -> str:
    """Such as `predicts bad if its probability is above 0.12`."""
    if threshold := threshold_of(rule):
        return f"predicts {threshold[0]} if its probability is above {threshold[1]:.3g}"
    pairs = sorted(zip(rule["classes"], rule["weights"], strict=True), key=lambda pair: -pair[1])
    raised = [f"{label} by {weight:.3g}" for label, weight in pairs if weight > 1]
    more = f", and {len(raised) - 3} more" if len(raised) > 3 else ""
    return f"multiplies the probability of {', '.join(raised[:3])}{more}"


class Family(TypedDict):
    """One learner's part in a search that chose among several."""

    learner: str
    search_score: float | None  # Its best.
    fits: int
    seconds: float
    weight: float  # In the final model.


class Finalist(Winner):
    fresh_scores: list[float]  # One for each training seed that the search did not use.


class Stability(TypedDict):
    """Of a screened winner's features, which each fold ranks anew."""

    overlap: float  # The share that two folds have in common, on average.
    by_chance: float
    folds: list[int]  # For each feature of the winner, the folds that keep it too.


class Explanation(TypedDict):
    feature_weights: NotRequired[dict[str, float]]  # The memory-based learner's, by feature.
    timbl_options: str | None
    timbl_note: NotRequired[str | None]  # Why no options reproduce a memory-based model.
    rules: list[str] | None
    equation: NotRequired[str]  # Of a linear model with formulas, if it is short.
    templates: NotRequired[list[str] | None]  # The final model's, in their short notation.


class FurtherScore(TypedDict):
    name: str
    score: float  # A fraction, unless it has a `scoring`.
    scoring: NotRequired[str]
    count: int
    counted: str  # Such as "words".


class Specimen(TypedDict):
    """A test sentence, and each word's head and relation. Words count from 1; 0 is the root."""

    words: list[str]
    gold: list[tuple[int, str]]
    predicted: list[tuple[int, str]]


class Details(TypedDict, total=False):
    """What a task has to say about the test units, besides the score."""

    per_class: Any  # A `ClassReport`, if the task has classes.
    further_scores: list[FurtherScore]
    specimens: list[Specimen]
    quantity: str  # What is predicted, if that is a number.


class PairedTest(TypedDict):
    significance_test: str
    difference: float  # The chosen model's test score less the other's.
    difference_interval: NotRequired[Interval]
    p_value: float
    significant: bool


class HeldOutScores(Details):
    beats_default: NotRequired[bool | None]  # Significantly. None if nothing was tested.
    against_default: NotRequired[PairedTest | None]
    not_tested: NotRequired[str]  # Why a search with test units has no `against_default`.
    test_rows: int
    test_score: float | None
    test_interval: Interval
    default_score: float | None
    default_interval: Interval
    majority_score: float | None
    majority_interval: Interval
    single_score: NotRequired[float | None]  # Of a blend's best single candidate.
    single_interval: NotRequired[Interval]


class TuningResult(Result, Winner, Explanation, HeldOutScores, Insights):
    dataset: str
    learner: str
    seed: int
    voters: int
    n_features: int
    n_features_in: int
    default_search_score: float | None
    folds: int
    search_rows: int
    dev_rows: NotRequired[int]  # If above 0, these scored the candidates, and `folds` is 1.
    trained_on_dev: NotRequired[bool]
    scored_on_test: NotRequired[bool]  # One setting, whose search score is its test score.
    trained_rows: NotRequired[int]  # Only if the model is the search's own, from its one fold.
    fits: int
    failed_fits: int
    dropped_fits: int
    bred: NotRequired[bool | None]  # Whether the GA got as far as scoring a child.
    evaluations: int  # The fits' settings, free ones included.
    seconds: float
    # finished, converged, generations, stagnation, budget, time, callback or interrupted.
    stopped: str
    limits: NotRequired[dict[str, float | None]]  # Those in force, given or not.
    front: list[Winner]
    ensemble: NotRequired[list[Member]]
    # Of a blend with its rule, as delivered. `search_score` is the best single candidate's.
    model_search_score: NotRequired[float]
    decision_rule: NotRequired[DecisionRule | None]  # Without one, the likeliest class wins.
    families: NotRequired[list[Family]]
    notes: NotRequired[list[str]]  # On learners that did not take part.
    total_seconds: NotRequired[float]  # All that `--time` covers, if it covers the final model.
    finalists: NotRequired[list[Finalist]]  # The winner first.
    stability: NotRequired[Stability | None]
    constructed: NotRequired[list[Constructed]]  # The formulas that the delivered model has.
    construction: NotRequired[Construction]  # Only if formulas were wanted.
    history: list[Step]


class Measured(TypedDict):
    learner: str
    method: str
    search_score: float
    test_score: float
    fits: int
    seconds: float


class FoldWinner(CandidateRecord, Measured):
    system: str
    seed: int
    fold: int
    journal: str | None
    constructed: NotRequired[list[Constructed]]
    bred: NotRequired[bool | None]


class SystemSummary(Measured):
    interval: Interval
    optimism: float  # How much better the search score is than the test score.
    n_features: float


class Pair(TypedDict):
    """`difference` is the test score of `a` less that of `b`."""

    a: str
    b: str
    difference: float
    difference_interval: NotRequired[Interval]
    unadjusted_p_value: float
    p_value: float  # After Holm's correction.
    significant: bool


class UntestedPair(TypedDict):
    a: str
    b: str
    difference: float
    not_tested: str  # Why.


class Diagnosis(TypedDict):
    ranges: dict[str, float]  # For each learner, its best score less its worst.
    gaps: dict[str, float]  # For each method, the distance between the learners.
    leaders: dict[str, str]
    ranking_flips: bool


class Findings(TypedDict):
    """On one data set, or over several."""

    significance_test: str
    methods: dict[str, SystemSummary]
    pairs: list[Pair]
    untested_pairs: NotRequired[list[UntestedPair]]
    diagnosis: Diagnosis | None


class DatasetFindings(Findings, PanelFindings):
    rows: int
    test_rows: int
    outer_folds: int | None
    feature_names: list[str]
    searches: list[FoldWinner]


class OverallFindings(Findings):
    friedman_p_value: float | None  # Across data sets.


class ComparisonResult(Result, OverallFindings):
    verdict: list[str]
    learners: list[str]
    seeds: list[int]
    folds: int | str  # A number, or "loo".
    dev: NotRequired[bool]  # A dev file scored the candidates, and `folds` is 1.
    vote: int
    ensemble: NotRequired[int]
    limits: dict[str, float | None]
    datasets: dict[str, DatasetFindings]


class Band(TypedDict):
    min: float
    lower_quartile: float
    median: float
    upper_quartile: float
    max: float
    settings: int


class CurvePoint(TypedDict):
    learner: str
    rows: int
    default: float
    parameters: Band  # Over the grid, with all features.
    joint: Band  # Over random candidates.


class CurveResult(Result):
    dataset: str
    learners: list[str]
    test_rows: int
    points: list[CurvePoint]
