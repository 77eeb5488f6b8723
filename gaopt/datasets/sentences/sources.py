"""From the files that a command names to sentences, for tagging and for parsing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from gaopt.datasets.bundled import bundled_files
from gaopt.datasets.formats.text import read_text
from gaopt.datasets.sentences import conll, naming
from gaopt.datasets.sentences.column_files import check_widths, cut_columns, is_numbered
from gaopt.datasets.sentences.naming import SKIP
from gaopt.datasets.sentences.sentence import ABSENT, Corpus, Sentence
from gaopt.datasets.sentences.treebanks import WIDTHS, cut_treebank, tree_sentences
from gaopt.datasets.sources import Report, Source
from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError
from gaopt.options import as_list, option
from gaopt.text import counted

Layout = Mapping[str, Any]
Reading = tuple[list[Sentence], Layout]
TARGETS = ("upos", "xpos")


class CorpusForm(NamedTuple):
    """What it takes to read a file like a training corpus."""

    layout: Layout


@dataclass(frozen=True)
class _SentenceSource(Source):
    task: ClassVar[str]

    encoding: str | None = option(None, "Such as cp1251.  [default: guessed]", metavar="NAME")

    def read(self, path: Path, test: Path | None, report: Report) -> Examples:
        data = self._examples(path, {}, True, report)
        return replace(data, test=self._examples(test, data.layout, True, report)) if test else data

    def read_bundled(self, name: str, test: Path | None, report: Report) -> Examples:
        files = bundled_files(name, self.task)
        if self.encoding and not test:
            raise GaoptError("--encoding is for a file given with --data, not for --dataset.")
        own = replace(self, encoding=None)
        data = own._examples(files["train"], {}, True, _unsaid)
        dev = own._examples(files["dev"], data.layout, True, _unsaid)
        if test:
            tested = self._examples(test, data.layout, True, report)
        else:
            tested = own._examples(files["test"], data.layout, True, _unsaid)
        return replace(data, name=name, dev=dev, test=tested)

    def read_unlabelled(self, path: Path, known: Examples | CorpusForm, report: Report) -> Examples:
        return self._examples(path, known.layout, False, report)

    def _examples(self, path: Path, like: Layout, labelled: bool, report: Report) -> Examples:
        """`like` is the training file's layout, and empty for that file itself."""
        encoding = self.encoding or like.get("encoding")
        lines = read_text(path, encoding).removesuffix("\n").split("\n")
        sentences, layout = self._sentences(path, lines, like, labelled, report)
        name = Path(path.name.removesuffix(".gz")).stem
        return Examples(sentences, name, split="blocks", layout={**layout, "encoding": encoding})

    def _sentences(
        self, path: Path, lines: list[str], like: Layout, labelled: bool, report: Report
    ) -> Reading:
        raise NotImplementedError


@dataclass(frozen=True)
class TreeSource(_SentenceSource):
    task = "parse"
    training_only = ("ignore",)

    ignore: tuple[str, ...] = option(
        (), "Columns that new text will lack.", choices=("lemma", "upos", "xpos", "feats")
    )

    def _sentences(
        self, path: Path, lines: list[str], like: Layout, labelled: bool, report: Report
    ) -> Reading:
        corpus = cut_treebank(path, lines)
        sentences = tree_sentences(corpus, labelled)
        for sentence in sentences:
            sentence.update({name: [ABSENT] * len(sentence[name]) for name in self.ignore})
        report(corpus.description(_conll_kind(corpus)))
        return sentences, {}


@dataclass(frozen=True)
class TagSource(_SentenceSource):
    """Its layout names the `columns`, and says if the file was `conll`, or else `numbered`."""

    task = "tag"

    columns: str | Sequence[str] | None = option(
        None,
        "A corpus's columns, such as word,pos,-,tag.  [default: the word first, the tag last]",
        metavar="NAMES",
    )
    target: str | None = option(
        None, "The tag in CoNLL-U: upos or xpos.  [default: upos]", choices=TARGETS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.columns is not None:
            naming.check_names(names := as_list(self.columns))
            self._settle("columns", ",".join(names))

    def _sentences(
        self, path: Path, lines: list[str], like: Layout, labelled: bool, report: Report
    ) -> Reading:
        if conll.looks_like_conll(lines, WIDTHS if like.get("conll") else [conll.WIDTH]):
            corpus = cut_treebank(path, lines)
            names = self._conll_names(corpus, like, labelled)
            kind, conll_tag = _conll_kind(corpus), names.index("tag")
            layout = {"columns": names, "conll": True}
        else:
            corpus = cut_columns(path, lines)
            names = self._column_names(corpus, like, labelled)
            kind = ("tab" if corpus.separator == "\t" else "space") + "-separated columns"
            layout, conll_tag = {"columns": names, "numbered": is_numbered(corpus)}, None
        if lacking := [n for n in naming.inputs(like.get("columns", ())) if n not in names]:
            raise GaoptError(f"--columns lacks {lacking[0]}, which the model was trained with.")
        used = naming.inputs(names) + (["tag"] if labelled else [])
        places = {name: names.index(name) for name in used}
        sentences = corpus.pick(places, conll_tag)
        where = ", ".join(f"{name} in column {place + 1}" for name, place in places.items())
        report(corpus.description(f"{kind} ({where})"))
        return sentences, layout

    def _conll_names(self, corpus: Corpus, like: Layout, labelled: bool) -> list[str]:
        names = naming.inputs(like.get("columns", ["word"]))
        if self.columns:
            names = as_list(self.columns)
        elif like.get("conll"):
            names = [SKIP if self.target and n == "tag" else n for n in like["columns"]]
        target = self.target
        if like.get("conll") and set(names) <= set(conll.INPUTS) and not target:
            target = "xpos" if like["columns"][conll.XPOS] == "tag" else None
        names = naming.conll_names(names, target)
        first, place = next(corpus.tokens()), names.index("tag")
        if beyond := [n for n in names[corpus.width :] if n != SKIP and (labelled or n != "tag")]:
            raise corpus.error(first, f"{corpus.width} columns, too few to hold {beyond[0]}.")
        if labelled:
            _check_tags(corpus, place)
        return names

    def _column_names(self, corpus: Corpus, like: Layout, labelled: bool) -> list[str]:
        if self.target and not (labelled and like.get("conll")):
            raise GaoptError(f"--target is for CoNLL-U. For {corpus.path}, give --columns.")
        names = as_list(self.columns) if self.columns else _expected(corpus, like, labelled)
        # Text that awaits tagging may have a tag on some lines only.
        ragged = not labelled and names[-1] == "tag"
        check_widths(corpus, (len(names) - 1, len(names)) if ragged else ())
        return naming.fitted(names, corpus, labelled)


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


def _check_tags(corpus: Corpus, place: int) -> None:
    """Every word has a UPOS. Other columns may have gaps, but must not be all gaps."""
    untagged = [token for token in corpus.tokens() if token.cells[place] == ABSENT]
    if len(untagged) == sum(map(len, corpus.sentences)):
        fault = f"no word has a tag in column {place + 1}. Choose another --target."
        raise corpus.error(untagged[0], fault)
    if untagged and place == conll.UPOS:
        raise corpus.error(untagged[0], "the tag, in column 4, is missing.")


def _conll_kind(corpus: Corpus) -> str:
    is_old = corpus.width < conll.WIDTH or next(corpus.tokens()).cells[conll.DEPS].isdecimal()
    return "CoNLL-X" if is_old else "CoNLL-U"


def _unsaid(_: str) -> None:
    """How a bundled file is read is no news."""
