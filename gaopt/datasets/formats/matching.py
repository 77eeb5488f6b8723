"""Matching a file's columns to those of the training file."""

from dataclasses import replace

from gaopt.datasets.form import TableForm
from gaopt.datasets.formats.grid import Grid, find_column, find_name
from gaopt.datasets.formats.layout import Layout
from gaopt.datasets.formats.options import ReadingOptions
from gaopt.errors import GaoptError
from gaopt.text import counted, listed, shown


def match(grid: Grid, known: TableForm, labelled: bool) -> tuple[list[int], int | None, str]:
    """Where each feature is, where the class is if it is there, and what they were matched by."""
    layout, names, table = Layout.of(known), grid.names, grid.table
    if table.matrix is not None:
        return [], 0, "index"
    if not names or not (layout.named or set(known.feature_names) <= set(names)):
        if (held := layout.arrangements(labelled).get(grid.width)) is None:
            noun = "class" if known.labels else "target"
            rest = f"the {noun} included" if labelled else f"or {layout.columns - 1} without {noun}"
            cause = f"{counted(grid.width, 'column')}, but the training data has {layout.columns}"
            raise table.refusal(table.lines[0], f"{cause}, {rest}.")
        at = {column: place for place, column in enumerate(held)}
        return [at[column] for column in layout.features], at.get(layout.target), "position"
    wanted, exact = [*known.feature_names, known.target], {n: i for i, n in enumerate(names)}
    # With features `a` and `A`, one column must not stand in for both.
    taken = {exact[name] for name in wanted if name in exact}
    near = {n: p for n in wanted if n not in exact and (p := find_name(n, names)) not in taken}
    places = [exact.get(name, near.get(name)) for name in wanted]
    needed = wanted if labelled else wanted[:-1]
    if absent := [shown(name) for name, p in zip(needed, places, strict=False) if p is None]:
        cause = f"the training data's column {listed(absent)} is missing. This file has"
        raise table.refusal(table.header_line, f"{cause} {listed(list(map(shown, names)))}.")
    extras = [find_name(name, names) for _, name in layout.extras.values() if labelled]
    if unused := sorted(set(range(len(names))).difference(places, extras)):
        table.notes.append(f"not used: {listed([shown(names[index]) for index in unused])}")
    return [place for place in places[:-1] if place is not None], places[-1], "name"


def with_named_columns(grid: Grid, known: TableForm, choices: ReadingOptions) -> TableForm:
    """`known`, with the columns that `choices` name for the target, groups, weights and order."""
    names, layout = grid.names or [""] * grid.width, Layout.of(known)
    named = {
        role: find_column(getattr(choices, role), names, f"{grid.table.path}: --{role}")
        for role in ("target", "groups", "weights", "order")
    }
    places = {role: place for role, place in named.items() if place is not None}
    if not places:
        return known
    if (target := places.pop("target", None)) is not None and grid.names:
        known = replace(known, target=names[target])
    features, found, by = match(grid, known, labelled=True)
    if target not in (None, found) or found in features:
        raise GaoptError(f"{grid.table.path}: --target names a column that had another use.")
    held, extras = layout.arrangements(labelled=True).get(grid.width, []), dict(layout.extras)
    for role, place in places.items():
        if place == found:
            raise GaoptError(f"{grid.table.path}: the target cannot go to --{role}.")
        if by != "name":
            extras[role] = (held[place], names[place] or f"f{held[place] + 1}")
        elif role not in extras or extras[role][1] != names[place]:
            extras[role] = (-1, names[place])
    least = {"columns": layout.columns, "target": layout.target}  # Rows from Python have no layout.
    return replace(known, layout={**least, **known.layout, "extras": extras})


def match_extras(grid: Grid, layout: Layout, by: str) -> dict[str, int]:
    """Where the weights, the order and any groups are, in a labelled file that `match` took."""
    places, held = {}, layout.arrangements(labelled=True).get(grid.width, [])
    for role, (column, name) in layout.extras.items():
        at = held.index(column) if column in held else None
        place = find_name(name, grid.names or []) if by == "name" else at
        if place is not None:
            places[role] = place
        elif role != "groups":
            cause = f"the training data's column {shown(name)}, for --{role}, is missing."
            raise grid.table.refusal(grid.table.header_line or grid.table.lines[0], cause)
    return places
