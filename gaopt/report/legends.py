"""Which searches share a curve, and a name for each curve that says how it differs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from gaopt.options import declarations
from gaopt.report.settings import further_options, limits_of, show_setting
from gaopt.report.sources import Trace
from gaopt.runs.folder import RunFolder
from gaopt.runs.records import Identity
from gaopt.search.endings import Ending

# Keys of an identity that hold a digest, with what it stands for. The seed changes the first four.
_BY_SEED = {"data": "data", "labels": "labels", "weights": "weights", "folds": "split"}
_DIGESTS = {"space": "search space", "start": "start", "templates": "templates"}
_SEEDS = ("seed", "search_seed")
_SELF_EVIDENT = ("dataset", "learner")  # Their values need no name.


@dataclass
class _Curve:
    """`shared` settings are those that any method has, and `own` those of its method and limits."""

    method: str
    shared: dict[str, str]
    own: dict[str, str]
    traces: list[Trace] = field(default_factory=list)
    is_nested: bool = False  # Its searches are a comparison's, on different folds.

    @property
    def identity(self) -> Identity:
        return self.traces[0].journal.header["identity"]

    def takes(self, other: "_Curve") -> bool:
        """Whether the other's search differs from these only in its seeds."""
        if (self.method, self.shared, self.own) != (other.method, other.shared, other.own):
            return False
        return self.is_nested == other.is_nested and not any(
            self.unlike(trace.journal.header["identity"], other.identity) for trace in self.traces
        )

    def unlike(self, one: Identity, other: Identity) -> list[str]:
        """The keys in which two identities differ, and not for their seeds."""
        has_same_rows = one.get("seed") == other.get("seed") and not self.is_nested
        free = _SEEDS if has_same_rows else (*_SEEDS, *_BY_SEED)
        return [key for key in one | other if key not in free and one.get(key) != other.get(key)]


def named_groups(searches: Sequence[tuple[RunFolder, Trace]]) -> dict[str, list[Trace]]:
    """Searches that differ only in their seeds, under names such as `ga, population 10`."""
    options = {run.folder: further_options(run) for run, _ in searches}
    are_all_known = None not in options.values()
    curves: list[_Curve] = []
    for run, trace in searches:
        new = _curve_of(run, trace, (are_all_known and options[run.folder]) or {})
        if alike := next((curve for curve in curves if curve.takes(new)), None):
            alike.traces.append(trace)
        else:
            curves.append(new)
    names = [_name(curve, curves) for curve in curves]
    groups = {}
    for name, curve in zip(names, curves, strict=True):
        namesakes = [other for same, other in zip(names, curves, strict=True) if same == name]
        hidden = _hidden_difference(curve, namesakes) if len(namesakes) > 1 else ""
        groups[name + hidden + _members(curve)] = curve.traces
    return groups


def _curve_of(run: RunFolder, trace: Trace, options: Mapping[str, str]) -> _Curve:
    header, result = trace.journal.header, run.result or {}
    recorded = header["identity"] | header.get("settings", {})
    shared = {
        "dataset": trace.dataset,
        "learner": result.get("learner", trace.learner),
        "folds": result.get("folds"),
        "weighted": bool(result.get("weighted")),
        "by time": bool(result.get("by_time")),
        "race": bool(recorded.get("race")),
        # Naming the usual target changes nothing, and another shows in the labels' digest.
        **{name: value for name, value in options.items() if name != "target"},
    }
    for cap in ("max_features", "max_cost"):
        if recorded.get(cap) is not None:
            shared[cap.replace("_", "-")] = recorded[cap]
    own = {
        name.replace("_", " "): recorded.get(name, declared.default)
        for name, (_, declared) in declarations(trace.method.options).items()
        if name not in (*_SEEDS, *_DIGESTS)
    }
    if own.get("selection") == "tournament":  # Its size is a setting of this selection alone.
        del own["selection"]
    own["small-budget start"] = header.get("thrifty", False)
    own["unfinished"] = not result or result.get("stopped") == Ending.INTERRUPTED
    if result:
        own |= limits_of(run.result)
    if is_nested := run.kind == "comparison":  # There, it changes the GA's rivals too.
        own["pareto"] = any("pareto" in data for data in result.get("datasets", {}).values())
    return _Curve(trace.method.name, _as_text(shared), _as_text(own), [trace], is_nested)


def _as_text(settings: Mapping[str, object]) -> dict[str, str]:
    """Without what is not set or is switched off, which a legend need not say."""
    return {
        name: show_setting(value)
        for name, value in settings.items()
        if value is not None and value is not False
    }


def _name(curve: _Curve, curves: Sequence[_Curve]) -> str:
    """The method, and each setting that another curve has otherwise."""
    is_floor = curve.traces[0].method.is_floor  # It has a learner of its own, and no options.
    peers = [other for other in curves if other.traces[0].method.is_floor == is_floor]
    kin = [other.own for other in curves if other.method == curve.method]
    shared = _differences(curve.shared, [other.shared for other in peers])
    return ", ".join([curve.method, *shared, *_differences(curve.own, kin)])


def _differences(own: Mapping[str, str], others: Sequence[Mapping[str, str]]) -> Iterable[str]:
    for name, value in own.items():
        if any(other.get(name) != value for other in others):
            if name in _SELF_EVIDENT:
                yield value
            else:
                yield name if value == "on" else f"{name} {value}"


def _hidden_difference(curve: _Curve, namesakes: Sequence[_Curve]) -> str:
    """Of some settings a folder keeps only a digest, so they get numbers: `search space 2`."""
    keys = [key for other in namesakes for key in curve.unlike(curve.identity, other.identity)]
    subjects = dict.fromkeys((_BY_SEED | _DIGESTS).get(key, key) for key in keys)
    return f", {' and '.join(subjects) or 'run'} {namesakes.index(curve) + 1}"


def _members(curve: _Curve) -> str:
    if (count := len(curve.traces)) == 1:
        return ""
    identities = [trace.journal.header["identity"] for trace in curve.traces]
    seeds = {each.get("seed") for each in identities}
    search_seeds = {each.get("search_seed", each.get("seed")) for each in identities}
    if not curve.is_nested and len(seeds) == count:
        return f" ({count} seeds)"
    if not curve.is_nested and len(seeds) == 1 and len(search_seeds) == count:
        return f" ({count} search seeds)"
    return f" ({count} searches)"
