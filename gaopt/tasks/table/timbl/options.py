"""The options with which `timbl` makes a model's predictions from the user's own file."""

from collections.abc import Sequence

from gaopt.columns.frames import AnyTable, column_values, is_sparse
from gaopt.datasets.dataset import Dataset
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.reading import is_plain
from gaopt.models.heads.head import Estimator
from gaopt.space.candidate import Candidate
from gaopt.tasks.table.pipelines.decoder import Recipe

# How timbl is told of each format that it reads. It recognises commas and spaces itself.
_FORMATS = {
    None: "",
    "csv": "",
    "c4.5": "",
    "columns": "",
    "tsv": "-F Tabbed",
    "tabbed": "-F Tabbed",
    "compact": "-F Compact -l {width}",
    "sparse": "-F Sparse -N {width}",
    "binary": "-F Binary -N {width}",
}


def timbl_options(
    model: Estimator, members: Sequence[Candidate], recipe: Recipe, data: Dataset
) -> tuple[str | None, str | None]:
    """The options; or else why there are none, and what would come nearest."""
    if len(members) > 1:
        return None, "none, as timbl has no vote among models."
    if recipe.choices.formulas:
        return None, "none, as timbl has no formulas."
    if recipe.derives:
        return None, "none, as timbl has no dates or free text."
    if recipe.sample or recipe.bagging or recipe.represents:
        return None, "none, as timbl does not sample, bag, bin or pool."
    learner, layout, features = model[-1], Layout.of(data), members[0].features
    places = layout.places_without_target
    options = learner.timbl_options([places[feature] for feature in features], layout.columns - 1)
    if options is None:
        return None, "none, as timbl has no multipliers for its weights."
    if any(data.numeric[feature] and _has_holes(data.X, feature) for feature in features):
        return None, "none, as timbl has no missing numbers."
    if layout.target != layout.columns - 1:
        options += f" -T {layout.target + 1}"
    symbols = _symbols(data)
    has_commas = any("," in symbol for symbol in symbols)
    obstacles: dict[str, str] = {}  # Each with the way round it.
    has_notation = layout.decimal == "comma" or data.notations
    if layout.format not in _FORMATS or has_notation or not is_plain(data):
        obstacles["does not read this file as gaopt does"] = "on plain comma-separated rows"
    else:
        if layout.format == "csv" and has_commas:
            return None, "none, as timbl does not read quoted commas."
        flags = "-F Columns" if layout.format == "columns" and has_commas else ""
        options = f"{options} {flags or _FORMATS[layout.format]}".format(width=layout.width).strip()
        if layout.format and layout.named:
            obstacles["would learn the header as a row"] = "without the header"
    if layout.format and "" in symbols:
        obstacles["has no empty cells"] = "with ? in the empty cells"
    if "-d IL" in options:
        obstacles["drops inverse-linear voting after a tie"] = "on one test row at a time"
    if not obstacles:
        return options, None
    causes, ways = " and ".join(obstacles), " and ".join(obstacles.values())
    return None, f"none, as timbl {causes}. {ways.capitalize()}, use {options}"


def _has_holes(X: AnyTable, feature: int) -> bool:
    return any(cell is None or cell != cell for cell in column_values(X, feature).tolist())


def _symbols(data: Dataset) -> set[str]:
    cells = set(data.y.tolist())
    for index, is_numeric in enumerate(() if is_sparse(data.X) else data.numeric):
        cells.update(() if is_numeric else column_values(data.X, index).tolist())
    return {cell for cell in cells if isinstance(cell, str)}
