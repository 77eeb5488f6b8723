"""What tells one run from another, and opening the journal that belongs to it."""

import sysconfig
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gaopt.datasets.folds import tested_units
from gaopt.runs.folder import SEARCHES, claim, safe_name
from gaopt.runs.identity import Detail, fingerprint, forgiving_side_effects
from gaopt.runs.journal import Header, Journal
from gaopt.runs.migrations import identities_in_1_0
from gaopt.runs.records import About, Identity, Lasting
from gaopt.search.methods import Method
from gaopt.search.options import FitOptions, Limits
from gaopt.studies.searcher import Searcher
from gaopt.text import digest

UserObjects = Sequence[tuple[str, object]]  # Each with its key in the identity.


@contextmanager
def claim_for(
    searchers: Sequence[Searcher],
    method: Method,
    out: Path | None,
    label: str,
    study: Identity | None = None,
) -> Iterator[Journal]:
    """Claim a folder for one search; or, with a `study`'s own keys, for many of these searchers."""
    objects = [_user_objects(searcher, method) for searcher in searchers]
    headers = [
        _header(searcher, method, searcher.options[Limits], own)
        for searcher, own in zip(searchers, objects, strict=True)
    ]
    with (
        claim(out, label, headers[0] if study is None else _joined(headers, study)) as journal,
        forgiving_side_effects([value for own in objects for _, value in own]),
    ):
        if journal.began_in_1_0 and callable(searchers[0].task.setup.scoring):
            warnings.warn(
                f"Release 1.0 began {journal.folder}, and did not record the values that a scorer "
                "captures. If you have changed any, choose another folder.",
                stacklevel=1,
            )
        yield journal


def journal_within(
    study: Journal, place: str, searcher: Searcher, method: Method, limits: Limits
) -> Journal:
    """The journal of one of a study's many searches. The study's own vouches for user objects."""
    name = f"{searcher.task.data.name}-{searcher.task.lineup.name}-{method.name}-{place}"
    path = study.folder / SEARCHES / f"{safe_name(name)}-{digest(name)[:4]}.jsonl"
    path.parent.mkdir(exist_ok=True)
    return Journal.open(path, _header(searcher, method, limits, objects=()))


def _header(searcher: Searcher, method: Method, limits: Limits, objects: UserObjects) -> Header:
    task, space, identity = searcher.task, searcher.space(method), _identity(searcher, method)

    def with_fingerprints(detail: Detail) -> Identity:
        keys = {key: identity[key] for key, _ in objects}
        for key, value in objects:
            keys[key] += fingerprint(value, detail)
        return keys

    lasting = Lasting(
        python=sysconfig.get_python_version(),
        any_libraries=with_fingerprints(Detail.ANY_LIBRARIES),
        any_python=with_fingerprints(Detail.ANY_PYTHON),
    )
    about: About = {
        "dataset": task.data.name,
        "feature_names": list(task.feature_names),
        "free": space.swept,
        "thrifty": searcher.is_thrifty(method, limits),
        "settings": searcher.settings(method, limits),
    }

    def in_1_0() -> list[Identity]:
        plain = task.space_builder.plain_space(method).describe()
        return identities_in_1_0(identity, plain, objects)

    return Header(
        identity | with_fingerprints(Detail.ALL), about, in_1_0, lasting if objects else None
    )


def _joined(headers: Sequence[Header], study: Identity) -> Header:
    def join(each: Sequence[Identity]) -> Identity:
        return {key: digest([one[key] for one in each]) for key in each[0]} | study

    def in_1_0() -> list[Identity]:
        by_searcher = [header.identities_in_1_0() for header in headers]
        return [join(each) for each in zip(*by_searcher, strict=True)]

    def lasting_keys(own: Callable[[Lasting], Identity]) -> Identity:
        return join([h.identity | (own(h.lasting) if h.lasting else {}) for h in headers])

    lasting = None
    if any(header.lasting for header in headers):
        lasting = Lasting(
            python=sysconfig.get_python_version(),
            any_libraries=lasting_keys(lambda each: each["any_libraries"]),
            any_python=lasting_keys(lambda each: each["any_python"]),
        )
    return Header(join([header.identity for header in headers]), {}, in_1_0, lasting)


def _identity(searcher: Searcher, method: Method) -> Identity:
    """Everything but the limits that decides which path a search takes."""
    task, options, starts = searcher.task, searcher.options, searcher.starts(method)
    return {
        **task.identity(),
        "folds": digest([digest(test.tolist()) for test in tested_units(task.folds)]),
        "learner": task.lineup.name,
        "space": digest(searcher.space(method).describe()),
        "scoring": task.setup.scoring_name,
        "seed": task.setup.seed,
        "race": options[FitOptions].race,
        "method": method.stored_name,
        **options[method.options].identity(),
        **({"start": digest([start.to_json() for start in starts])} if starts else {}),
    }


def _user_objects(searcher: Searcher, method: Method) -> UserObjects:
    """What can change while its name stays."""
    entrants, scoring = searcher.task.lineup.entrants.values(), searcher.task.setup.scoring
    genes = searcher.space(method).genes.values()
    own = vars(searcher.options[method.options])
    return [
        *((name, value) for name, value in own.items() if callable(value)),
        *(("learner", entrant.estimator) for entrant in entrants if entrant.is_object),
        *([("scoring", scoring)] if callable(scoring) else []),
        *(("space", value) for gene in genes for value in gene.unprintable()),
    ]
