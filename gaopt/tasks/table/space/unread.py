"""Keeping the columns that a user's pipeline drops out of its search."""

from dataclasses import replace

from gaopt.datasets.dataset import Dataset
from gaopt.errors import GaoptError
from gaopt.space.candidate import Candidate
from gaopt.space.space import LEARNER, Space
from gaopt.tasks.lineup import Lineup
from gaopt.tasks.table.pipelines.decoder import Decoder
from gaopt.tasks.table.pipelines.positions import columns_read


def without_unread(space: Space, decoder: Decoder, data: Dataset) -> Space:
    """Without the columns that the learners drop. One that cannot follow it is refused."""
    features, read = space.features, _columns_read(space, decoder.lineup, data)
    if features.units and (unread := set(features.forced) - read):
        name = data.feature_names[min(unread)]
        raise GaoptError(f"The feature {name!r} is forced, but the pipeline drops it.")
    shrunk = (tuple(column for column in unit if column in read) for unit in features.units)
    units = tuple(filter(None, shrunk))
    forced = tuple(column for column in features.forced if column in read)
    space.features = replace(features, units=units, forced=forced)
    if units and (fewer := tuple(sorted(read - set(units[0])))):
        for name in decoder.lineup.entrants:
            values = space.start | ({LEARNER: name} if LEARNER in space.genes else {})
            params = space.decode([True] * len(units), values).params
            decoder.build(Candidate(fewer, params))
    return space


def _columns_read(space: Space, lineup: Lineup, data: Dataset) -> set[int]:
    names, read = data.feature_names, set[int]()
    for owner, entrant in lineup.entrants.items():
        # A gene that replaces a step, or its choice of columns, may read any of them.
        defaults = lineup.defaults[owner]
        genes = [gene.removeprefix(f"{owner}.") for gene in space.genes]
        is_open = any(
            gene.endswith(("remainder", "transformers", "steps"))
            or hasattr(defaults.get(gene), "transform")
            or (gene in defaults and str(defaults[gene]) in ("drop", "passthrough"))
            for gene in genes
        )
        read |= columns_read(None if is_open else entrant.estimator, names, data.X)
    return read or set(range(len(names)))
