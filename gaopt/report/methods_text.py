"""The methods paragraph of a paper. It is silent about what the folder has not recorded."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from gaopt.report.formulas import how_constructed
from gaopt.report.run_facts import learner_of
from gaopt.report.search_wording import algorithm, search_space
from gaopt.report.settings import further_options, limits_of
from gaopt.runs import journal
from gaopt.runs.files import refuse_link
from gaopt.runs.folder import SEARCHES, RunFolder
from gaopt.runs.records import (
    ComparisonResult,
    DatasetFindings,
    FoldWinner,
    JournalHeader,
    Result,
    TuningResult,
    floor_of,
    rule_in_words,
    team_noun,
    unit_of,
)
from gaopt.search.endings import Ending
from gaopt.search.methods import GA, recorded_method
from gaopt.stats.display import TEST_TITLES
from gaopt.studies.comparison.verdict import unbred
from gaopt.text import counted

_LIMITS = {
    "budget": ("fit", ""),
    "generations": ("generation", ""),
    "stagnation": ("generation", " without gain"),
    "time": ("second", ""),
}


def methods_paragraph(run: RunFolder) -> str:
    """How a search or a comparison was done; nothing for one that has no result yet."""
    if run.result is None or run.kind == "learning-curve":
        return ""
    sentences = [*(_of_search if run.kind == "search" else _of_comparison)(run)]
    if options := further_options(run):
        given = "; ".join(f"{name}: {value}" for name, value in options.items())
        sentences.append(f"The further options were {given}.")
    if versions := run.result.get("versions"):
        used = _and(f"{name} {number}" for name, number in versions.items())
        sentences.append(f"The versions were {used}.")
    return " ".join(sentences)


def _of_search(run: RunFolder) -> Iterator[str]:
    result: TuningResult = run.result
    header, unit = _header(run.folder / journal.NAME), unit_of(result)
    method = recorded_method(result["method"])
    subject = f"the {floor_of(result)}" if method.is_floor else f"the learner {learner_of(result)}"
    yield (
        f"We used gaopt {result['gaopt']} to {'tune' if method.searches else 'evaluate'} {subject} "
        f"on {result['dataset']}, which has {counted(result['n_features_in'], 'feature')}."
    )
    rows = counted(result["search_rows"], unit)
    if n_dev := result.get("dev_rows"):
        how = f"on {counted(n_dev, f'development {unit}')}, after training on {rows}"
    elif result["folds"] == 1:
        how = f"on one split of {rows}"
    else:
        how = f"on {rows}, in {_folds(result['folds'])}"
    if result.get("scored_on_test"):
        yield f"It was trained on {rows}, and scored by {result['scoring']}."
    else:
        yield f"Each candidate was scored by {result['scoring']} {how}."
    yield from _conditions(result)
    if method.searches:
        is_auto = bool(result.get("families")) or result["learner"] == "auto"
        yield from how_constructed(result)
        yield f"The search was {algorithm(header, is_auto)}"
        yield from search_space(header)
        yield from _limits("The search", limits_of(result))
        yield _work(result)
        if result.get("bred") is False:
            yield "That was before it bred a child, so no selection or crossover took place."
    if "search_seed" in header["identity"]:
        search_seed = header["identity"]["search_seed"]
        yield f"The seed was {result['seed']}, and that of the search alone {search_seed}."
    else:
        yield f"The seed was {result['seed']}."
    yield from _delivery(result)
    yield from _test(result)


def _work(result: TuningResult) -> str:
    steps = counted(len(result["history"]), recorded_method(result["method"]).step_name)
    counts = {"failed": result["failed_fits"], "were dropped early": result["dropped_fits"]}
    unscored = _and(f"{count:,} {what}" for what, count in counts.items() if count)
    cause = Ending(result["stopped"]).wording.partition(";")[0]
    return (
        f"It made {counted(result['fits'], 'fit')}{f' ({unscored})' if unscored else ''} in "
        f"{steps}, which scored {counted(result['evaluations'], 'setting')}, "
        f"and stopped because {cause}."
    )


def _delivery(result: TuningResult) -> Iterator[str]:
    if finalists := result.get("finalists"):
        seeds = counted(len(finalists[0]["fresh_scores"]), "fresh training seed")
        yield f"The winner was the best of {counted(len(finalists), 'finalist')} under {seeds}."
    if len(members := result.get("ensemble", [])) > 1:
        if team_noun(result) == "vote":
            yield (
                f"The model is the maximum spanning tree of the arcs of {len(members)} parsers, "
                "which were ranked and chosen by what each added to that vote."
            )
        else:
            yield f"The model is a weighted blend of {len(members)} candidates."
    elif result["voters"] > 1:
        yield f"The model is a vote of {result['voters']} candidates."
    if rule := result.get("decision_rule"):
        yield f"By a rule learned from out-of-fold probabilities, it {rule_in_words(rule)}."
    if trained := result.get("trained_rows"):
        yield f"It is the model that was scored, which had learned from {trained:,} rows."
    if result.get("trained_on_dev"):
        yield f"The final model also learned from the development {unit_of(result)}s."


def _test(result: TuningResult) -> Iterator[str]:
    unit = unit_of(result)
    if not result["test_rows"]:
        yield f"No {unit}s were held out for a test."
        return
    tested = f"The model was tested on {counted(result['test_rows'], f'held-out {unit}')}"
    if paired := result.get("against_default"):
        test = TEST_TITLES[paired["significance_test"]]
        tested += f", and compared there with the default learner by {test}"
    yield f"{tested}."


def _of_comparison(run: RunFolder) -> Iterator[str]:
    result: ComparisonResult = run.result
    datasets, learners = result["datasets"], result["learners"]
    searches = [search for data in datasets.values() for search in data["searches"]]
    by_method: dict[str, list[FoldWinner]] = {}
    for search in searches:
        by_method.setdefault(search["method"], []).append(search)
    titles = {name: _method_title(name, result) for name in by_method}
    yield (
        f"We used gaopt {result['gaopt']} to compare {_and(titles.values())}, with the "
        f"learner{'s' if len(learners) > 1 else ''} {_and(learners)}."
    )
    for name, data in datasets.items():
        yield _design(name, data, unit_of(result))
    how = "on development data" if result.get("dev") else f"in {_folds(result['folds'])}"
    yield f"Within each training part, candidates were scored by {result['scoring']} {how}."
    yield from _conditions(result)
    seeds = result["seeds"]
    yield f"The seed{'s were' if len(seeds) > 1 else ' was'} {_and(map(str, seeds))}."
    if bounded := [titles[name] for name in by_method if recorded_method(name).is_open_ended]:
        limits = dict(result["limits"])
        of_steps = {name: limits.pop(name, None) for name in ("generations", "stagnation")}
        yield from _limits(f"Each search by {_and(bounded)}", limits)
        # One method goes by its steps, and the others get as many fits as it made.
        yield from _limits(f"Each search by {titles.get(GA.name, bounded[0])}", of_steps)
    has_fronts = any("pareto" in data for data in datasets.values())
    spaces: dict[str, None] = {}
    for name, own in by_method.items():
        if (method := recorded_method(name)).searches:
            headers = list(_headers(run, own))
            yield from _of_method(titles[name], own, headers, has_fronts)
            if method.selects and method.tunes:
                spaces |= {s: None for each in headers for s in search_space(each, is_named=True)}
    yield from unbred(result)
    yield from spaces
    if has_fronts:
        yield (
            "Each search's best candidate up to each size or cost was tested too. A panel tied "
            "with the best if the paired 95% interval of their difference included 0."
        )
    if result.get("ensemble", 1) > 1:
        noun = team_noun(result)
        yield f"Each search's model was a {noun} of up to {result['ensemble']} candidates."
    elif result["vote"] > 1:
        yield f"Each search's model was a vote of up to {result['vote']} candidates."
    if len(datasets) > 1 and result["pairs"]:
        yield f"Over the data sets, differences were tested by {_test_title(result)}."
    if any(len(findings["pairs"]) > 1 for findings in (result, *datasets.values())):
        yield "The p-values were adjusted by Holm's method."


def _method_title(name: str, result: Result) -> str:
    method = recorded_method(name)
    return f"the {floor_of(result)}" if method.is_floor else method.title


def _test_title(findings: ComparisonResult | DatasetFindings) -> str:
    return TEST_TITLES[findings["significance_test"]]


def _design(name: str, data: DatasetFindings, unit: str) -> str:
    size = f"{counted(data['rows'], unit)}, {counted(len(data['feature_names']), 'feature')}"
    if data["outer_folds"]:
        where = f"in {data['outer_folds']} outer folds for each seed"
    else:
        where = f"on {counted(data['test_rows'], f'test {unit}')}"
    tested = f", and differences were tested by {_test_title(data)}" if data["pairs"] else ""
    return f"On {name} ({size}), the winners were scored {where}{tested}."


def _of_method(
    title: str, searches: Sequence[FoldWinner], headers: Sequence[JournalHeader], for_front: bool
) -> Iterator[str]:
    fits = sorted(search["fits"] for search in searches)
    spent = counted(fits[-1], "fit")
    spent = spent if fits[0] == fits[-1] else f"{fits[0]:,} to {spent}"
    # A budget that another method has set may be small in some folds only.
    for wording, count in Counter(algorithm(h, for_front=for_front) for h in headers).items():
        share = f", in {count} of {len(searches)} searches," if count < len(searches) else ""
        yield f"The method {searches[0]['method']}{share} was {wording}"
    yield f"{title[0].upper()}{title[1:]} made {spent} in a search."
    given = {h["identity"]["search_seed"] for h in headers if "search_seed" in h["identity"]}
    if given:
        yield f"Its own seed was {_and(map(str, sorted(given)))}."


def _headers(run: RunFolder, searches: Iterable[FoldWinner]) -> Iterator[JournalHeader]:
    """A copy of the folder may come without the journals."""
    folder = refuse_link(run.folder / SEARCHES)
    for search in searches:
        if (path := folder / Path(search["journal"] or "").name).is_file():
            yield _header(path)


def _header(path: Path) -> JournalHeader:
    return journal.Journal(path, header_only=True).header


def _folds(folds: int | str) -> str:
    return (
        "leave-one-out cross-validation"
        if folds == "loo"
        else f"a cross-validation with {counted(int(folds), 'fold')}"
    )


def _conditions(result: Result) -> Iterator[str]:
    if result.get("task") == "parse":
        yield "The parser could read the treebank's gold tags, in training and in testing."
    if result.get("task") == "annotate":
        yield (
            "From the bare gold words, a chain of taggers predicted each column of the treebank "
            "for the parser. Each stage learned from the earlier stages' out-of-fold tags."
        )
    if result.get("by_time"):
        yield "Every split was by time, with training on the past only."
    if result.get("weighted"):
        yield f"The {unit_of(result)}s were weighted."


def _limits(subject: str, limits: Mapping[str, float | None]) -> Iterator[str]:
    given = [
        f"{limit:,.10g} {noun}{'' if limit == 1 else 's'}{rest}"
        for name, (noun, rest) in _LIMITS.items()
        if (limit := limits.get(name)) is not None
    ]
    if given:
        yield f"{subject} was limited to {_and(given)}."


def _and(items: Iterable[str]) -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} and {last}" if most else last
