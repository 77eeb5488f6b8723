"""A tagger's sentences, from a column file or from word/TAG text."""

from collections.abc import Sequence
from pathlib import Path

from gaopt.datasets.sentences import naming
from gaopt.datasets.sentences.column_files import (
    check_widths,
    cut_columns,
    cut_endless,
    fill_blank_words,
    is_numbered,
    unquoted,
)
from gaopt.datasets.sentences.naming import SKIP
from gaopt.datasets.sentences.schemes import OUTSIDE, by_frequency, marks_spans
from gaopt.datasets.sentences.sentence import SLASH, Corpus, Layout, Reading
from gaopt.datasets.sentences.slashed import cut_slashed, looks_slashed
from gaopt.datasets.sources import Report
from gaopt.errors import GaoptError
from gaopt.text import counted

_KINDS = {"\t": "tab-separated columns", " ": "space-separated columns", SLASH: "word/TAG text"}
_MANY_TAGS = 20


def read_tagged_columns(
    path: Path,
    lines: list[str],
    columns: Sequence[str],
    like: Layout,
    labelled: bool,
    report: Report,
) -> Reading:
    """`columns` are the user's, and `like` is the training file's layout, if any."""
    corpus = _cut(path, lines, like, labelled)
    # A model of release 1.1, whose layout names no separator, has learned any quotes too.
    if "separator" in like or "numbered" not in like:
        corpus = unquoted(corpus)
    names = list(columns) or _expected(corpus, like, labelled)
    # Text that awaits tagging may have a tag on some lines only.
    ragged = not labelled and names[-1] == "tag"
    check_widths(corpus, (len(names) - 1, len(names)) if ragged else ())
    names = naming.fitted(names, corpus, labelled)
    naming.check_inputs(names, like.get("columns", ()))
    places = {name: names.index(name) for name in naming.inputs(names)}
    if labelled:
        places["tag"] = names.index("tag")
    layout = {"columns": names, "numbered": is_numbered(corpus), "separator": corpus.separator}
    notes: list[str] = []
    if not columns and not like:
        _check_word_comes_first(corpus, notes.append)
    if corpus.separator == " " and any(lines[t.line].endswith("\t") for t in corpus.tokens()):
        notes.append(f"{path} has tabs at the ends of its lines. They are ignored.")
    corpus = fill_blank_words(corpus, places["word"], notes.append)
    corpus = cut_endless(corpus, places["word"], not like, notes.append)
    sentences = corpus.pick(places, None)
    where = ", ".join(f"{name} in column {place + 1}" for name, place in places.items())
    kind = _KINDS[corpus.separator]
    report(corpus.description(kind if corpus.separator == SLASH else f"{kind} ({where})"))
    for note in notes:
        report(note)
    spaces = max(word.count(" ") for sentence in sentences for word in sentence["word"])
    return sentences, {**layout, "spaces_in_word": spaces}


def _cut(path: Path, lines: list[str], like: Layout, labelled: bool) -> Corpus:
    if looks_slashed(lines, may_be_words=not labelled and like.get("separator") != SLASH):
        return cut_slashed(path, lines)
    if labelled or naming.inputs(like.get("columns", ())) != ["word"]:
        return cut_columns(path, lines)
    separator = " " if like.get("separator") == " " else "\t"
    return cut_columns(path, lines, separator, like.get("spaces_in_word", 0))


def _check_word_comes_first(corpus: Corpus, report: Report) -> None:
    first, last = (by_frequency(token.cells[at] for token in corpus.tokens()) for at in (0, -1))
    proposal = ",".join(["tag", *[SKIP] * (corpus.width - 2), "word"])
    if OUTSIDE in first and marks_spans(first) and not marks_spans(last):
        raise GaoptError(
            f"The first column of {corpus.path} holds tags such as {first[-1]}, where the word is "
            f"expected. Name the columns, such as --columns {proposal}"
        )
    if len(last) > max(_MANY_TAGS, 2 * len(first)):
        report(
            f"Warning: {corpus.path} has {len(last):,} different tags, but only "
            f"{counted(len(first), 'different word')}. If the tag comes first, give --columns "
            f"{proposal}"
        )


def _expected(corpus: Corpus, like: Layout, labelled: bool) -> list[str]:
    """The training file's columns, or else the default ones, unless the file belies them."""
    names = like.get("columns") or naming.default_names(corpus.width)
    if like.get("conll"):
        names = [*naming.inputs(names), "tag"]
    proposal = ",".join([SKIP, *naming.inputs(names if like else ["word"]), "tag"])
    is_bare = not labelled and corpus.width == len(naming.inputs(names))
    if is_numbered(corpus) and not like.get("numbered"):
        raise GaoptError(
            f"The first column of {corpus.path} only numbers the tokens, so it is unclear where "
            f"the word and the tag stand. Name the columns, such as --columns {proposal}"
        )
    if like.get("numbered") and not is_numbered(corpus) and not is_bare:
        fault = "its first column does not number the tokens, as that of the training file does"
    elif corpus.width > len(names):
        fault = f"it has {counted(corpus.width, 'column')}, where {','.join(names)} are expected"
    else:
        return list(names)
    raise corpus.error(
        next(corpus.tokens()), f"{fault}. A line holds one token, and --columns names its columns."
    )
