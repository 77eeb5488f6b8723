"""What a model remembers of its training file."""

from dataclasses import asdict, dataclass, field

from gaopt.datasets.dataset import Dataset
from gaopt.datasets.form import TableForm
from gaopt.errors import GaoptError


@dataclass(frozen=True)
class Layout:
    """Saved models hold these fields, so their names and meanings are fixed."""

    columns: int
    target: int  # Positions count from 0.
    dropped: list[int] = field(default_factory=list)
    named: bool = True
    format: str | None = None
    width: int | None = None
    sheet: str | None = None
    decimal: str | None = None
    # The position and name of the groups, weights and order. The position may be unknown: -1.
    extras: dict[str, tuple[int, str]] = field(default_factory=dict)
    is_literal: bool = False  # As in `Schema`.
    encoding: str | None = None  # Unless it was Unicode.
    # As in `Schema`, but of the target, the weights and the order, by their fields in `Dataset`.
    notations: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, object]:
        optional = ("extras", "is_literal", "encoding", "notations")
        unsaid = [key for key in optional if not getattr(self, key)]
        return {key: value for key, value in asdict(self).items() if key not in unsaid}

    @classmethod
    def of(cls, data: Dataset | TableForm) -> "Layout":
        count = len(data.feature_names)
        try:
            layout = cls(**data.layout) if data.layout else cls(count + 1, count)
            if layout.columns == count + 1 + len(layout.dropped) and len(layout.features) == count:
                return layout
        except TypeError:
            pass
        raise GaoptError("The model's record of its training file (its layout) is damaged.")

    @property
    def features(self) -> list[int]:
        return sorted(set(range(self.columns)) - {self.target, *self.dropped})

    @property
    def places_without_target(self) -> list[int]:
        """Each feature's place among all the file's other columns, as TiMBL counts them."""
        return [column - (column > self.target) for column in self.features]

    def arrangements(self, labelled: bool) -> dict[int, list[int]]:
        """For each width that a file without names may have, which columns it then holds."""
        everything = list(range(self.columns))
        options = [everything, sorted([*self.features, self.target])]
        if not labelled:
            options += [self.features, [index for index in everything if index != self.target]]
        return {len(option): option for option in options}
