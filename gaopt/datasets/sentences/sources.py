"""From the files that a command names to sentences, for tagging and for parsing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from gaopt.datasets.bundled import bundled_files
from gaopt.datasets.formats.text import read_text
from gaopt.datasets.sentences import conll, naming
from gaopt.datasets.sentences.schemes import by_frequency, marks_spans
from gaopt.datasets.sentences.sentence import ABSENT, Layout, Reading
from gaopt.datasets.sentences.tagged_columns import read_tagged_columns
from gaopt.datasets.sentences.tagged_conll import read_tagged_conll
from gaopt.datasets.sentences.targets import IN_MISC
from gaopt.datasets.sentences.treebanks import WIDTHS, cut_treebank, tree_sentences
from gaopt.datasets.sentences.word_lines import guessed_kind, listed_words
from gaopt.datasets.sources import Report, Source
from gaopt.datasets.units import Examples
from gaopt.errors import GaoptError
from gaopt.options import as_list, option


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
        sentences = tree_sentences(cut_treebank(path, lines), labelled, report)
        for sentence in sentences:
            sentence.update({name: [ABSENT] * len(sentence[name]) for name in self.ignore})
        return sentences, {}


@dataclass(frozen=True)
class AnnotationSource(TreeSource):
    """What is to be annotated may be CoNLL-U, a word on each line, or plain text."""

    task = "annotate"

    read_as: str | None = option(
        None,
        "What a file to annotate holds.  [default: guessed]",
        choices=("text", "words", "conllu"),
    )

    def _sentences(
        self, path: Path, lines: list[str], like: Layout, labelled: bool, report: Report
    ) -> Reading:
        if self.read_as:
            raise GaoptError("--read-as is for predict. A treebank is always CoNLL-U.")
        return super()._sentences(path, lines, like, labelled, report)

    def read_unlabelled(self, path: Path, known: Examples | CorpusForm, report: Report) -> Any:
        text = read_text(path, self.encoding or known.layout.get("encoding"))
        lines = text.removesuffix("\n").split("\n")
        kind = self.read_as or guessed_kind(lines)
        if kind == "conllu":
            return tree_sentences(cut_treebank(path, lines), False, report)
        if kind == "words":
            return listed_words(path, lines, report)
        if not text.strip():
            raise GaoptError(f"{path} holds no text.")
        report(f"Read {path} as plain text.")
        return text


@dataclass(frozen=True)
class TagSource(_SentenceSource):
    """Its layout names the `columns`, and says if the tags are `entities`.

    For `conll` it may have a `target`. Other files may be `numbered`, and have a `separator` and
    so many `spaces_in_word`.
    """

    task = "tag"

    columns: str | Sequence[str] | None = option(
        None,
        "A corpus's columns, such as word,pos,-,tag.  [default: the word first, the tag last]",
        metavar="NAMES",
    )
    target: str | None = option(
        None,
        "The tag in CoNLL-U: upos, xpos, misc:KEY or a column of CoNLL-U Plus.  [default: upos]",
        metavar="NAME",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.columns is not None:
            naming.check_names(names := as_list(self.columns))
            self._settle("columns", ",".join(names))
        if self.target is not None:
            self._settle("target", _spelled(str(self.target)))

    def _sentences(
        self, path: Path, lines: list[str], like: Layout, labelled: bool, report: Report
    ) -> Reading:
        columns = as_list(self.columns or ())
        if conll.looks_like_conll(lines, WIDTHS if like.get("conll") else [conll.WIDTH]):
            corpus = cut_treebank(path, lines)
            reading = read_tagged_conll(corpus, columns, self.target, like, labelled, report)
        elif self.target and not (labelled and like.get("conll")):
            raise GaoptError(f"--target is for CoNLL-U. For {path}, give --columns.")
        else:
            reading = read_tagged_columns(path, lines, columns, like, labelled, report)
        sentences, layout = reading
        if labelled and marks_spans(by_frequency(tag for one in sentences for tag in one["tag"])):
            layout = {**layout, "entities": True}
        return sentences, layout


def _spelled(target: str) -> str:
    """Case matters only in a key of MISC."""
    if target.lower().startswith(IN_MISC):
        if not conll.MISC_KEY.fullmatch(key := target[len(IN_MISC) :]):
            raise GaoptError(f"--target {target} needs a key of MISC, as in {IN_MISC}NER.")
        return IN_MISC + key
    return target.lower() if target.lower() in conll.TAG_COLUMNS else target


def _unsaid(_: str) -> None:
    """How a bundled file is read is no news."""
