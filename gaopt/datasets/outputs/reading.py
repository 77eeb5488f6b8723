"""Reading a gold file and systems' outputs together, since each helps to tell what the rest are."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gaopt.datasets.formats.text import read_text
from gaopt.datasets.outputs import conll, labels
from gaopt.datasets.outputs.output import Line, Output, check_aligned, split_lines
from gaopt.datasets.outputs.tags import read_tags
from gaopt.datasets.sentences.sources import TagSource
from gaopt.errors import GaoptError, unknown

_LABEL_READERS = {
    "labels": labels.read_labels,
    "table": labels.read_table,
    "timbl": labels.read_timbl,
}
Report = Callable[[str], None]


def read_outputs(
    paths: Sequence[Path], formats: Sequence[str], source: TagSource, report: Report
) -> list[Output]:
    """Return the files, gold first, lined up. `formats` is empty, or has one for each file."""
    for name in formats:
        if name not in (*_LABEL_READERS, "conll", "tags"):
            raise unknown("format", name, [*_LABEL_READERS, "conll", "tags"])
    if (source.columns or source.target or "tags" in formats) and set(formats) != {"tags"}:
        raise GaoptError("--format tags is for all files, and --columns and --target need it.")
    if "conll" in formats and len(set(formats)) > 1:
        raise GaoptError("Parses compare only with parses: --format conll is for all files.")
    files = [(path, _read_lines(path, source.encoding)) for path in paths]
    if "tags" in formats:
        gold, *systems = read_tags(paths, source)
    elif "conll" in formats or (not formats and conll.looks_like_conll(files[0][1])):
        gold, *systems = (conll.read_conll(*file, is_gold=file is files[0]) for file in files)
    elif formats:
        gold, *systems = (
            (labels.read_run if labels.is_of_a_run(lines) else _LABEL_READERS[name])(path, lines)
            for name, (path, lines) in zip(formats, files, strict=True)
        )
    else:
        gold, *systems = _read_guessing(files)
    gold = _as_gold(gold, systems)
    if not formats and all(_is_a_taggers(system, gold) for system in systems):
        raise GaoptError(
            "This looks like a tagger's output. If it is, give --format tags; if not, say what "
            "the files are with --format."
        )
    for output in (gold, *systems):
        report(_description(output))
    for system in systems:
        check_aligned(gold, system)
        if not formats and not gold.heads and set(system.labels).isdisjoint(gold.labels):
            raise GaoptError(
                f"No label of {system.path} occurs in {gold.path}: {system.place(0)} has "
                f"{system.labels[0][:60]!r} for {gold.labels[0][:60]!r}. If that is meant, or a "
                "file was misread, say what the files are with --format."
            )
    return [gold, *systems]


def read_groups(path: Path, gold: Output, encoding: str | None, report: Report) -> list[str]:
    """Return the name of each row's group, from a file with one a line."""
    groups = labels.read_labels(path, _read_lines(path, encoding))
    report(f"Read {path} as one group name a line: {len(set(groups.labels)):,} groups.")
    check_aligned(replace(gold, heads=[], words=[]), groups)
    return groups.labels


def _read_lines(path: Path, encoding: str | None) -> list[Line]:
    lines = split_lines(read_text(path, encoding))
    if not lines:
        raise GaoptError(f"{path} is empty.")
    return lines


def _read_guessing(files: Sequence[tuple[Path, list[Line]]]) -> list[Output]:
    (gold_path, gold_lines), *others = files
    systems = []
    for path, lines in others:
        if conll.looks_like_conll(lines):
            raise GaoptError(
                f"{path} looks like a CoNLL parse, but {gold_path} does not. Say what the files "
                "are with --format."
            )
        if labels.is_of_a_run(lines):
            systems.append(labels.read_run(path, lines))
        elif labels.looks_like_timbl(lines):
            systems.append(labels.read_timbl(path, lines))
        else:
            systems.append(labels.read_labels(path, lines))
    if labels.is_of_a_run(gold_lines):
        return [labels.read_run(gold_path, gold_lines), *systems]
    widths = {labels.width_of(system.lines) for system in systems if system.true_labels}
    if widths == {labels.width_of(gold_lines)} and labels.looks_like_timbl(gold_lines):
        raise GaoptError(
            f"{gold_path} has as many columns as the systems' outputs, so it is unclear where its "
            "class stands. Give --format timbl (last but one), table (last) or labels (the whole "
            "line), or one for each file, such as table,timbl,timbl."
        )
    known = {label for system in systems for label in (*system.labels, *system.true_labels)}
    read = labels.read_table if labels.looks_like_table(gold_lines, known) else labels.read_labels
    return [read(gold_path, gold_lines), *systems]


def _is_a_taggers(system: Output, gold: Output) -> bool:
    """Other tags under the very same trees; or whole rows that were taken for labels."""
    if not gold.heads:
        return any("\t" in label for label in system.labels)
    has_same_trees = (system.heads, system.labels) == (gold.heads, gold.labels)
    return has_same_trees and conll.tags_of(system) != conll.tags_of(gold)


def _as_gold(gold: Output, systems: Sequence[Output]) -> Output:
    """Take the true classes of TiMBL output, and drop a header that the systems do not have."""
    if gold.true_labels:
        return replace(gold, labels=gold.true_labels, reading=f"true classes in {gold.reading}")
    first, *rest = gold.labels
    # A plain list with one label too many is more likely a fault than a list with a title.
    has_header = (
        first != gold.lines[0].text
        and not gold.words
        and first not in rest
        and all(len(each.labels) == len(rest) and first not in each.labels for each in systems)
    )
    if has_header:
        return replace(gold, lines=gold.lines[1:], labels=rest, reading=f"{gold.reading}, header")
    return gold


def _description(output: Output) -> str:
    size = f"{len(output.lines):,} {'words' if output.words else 'rows'}"
    if output.has_sentences:
        size += f" in {len({line.sentence for line in output.lines}):,} sentences"
    return f"Read {output.path} as {output.reading}: {size}."
