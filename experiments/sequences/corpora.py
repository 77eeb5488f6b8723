"""The benchmark's corpora, and the official scores. Nothing here depends on gaopt."""

import gzip
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import groupby
from pathlib import Path

from seqeval.metrics import f1_score
from udtools import udeval

TREEBANKS = {
    "Atis": "UD_English-Atis",
    "Greek": "UD_Ancient_Greek-PTNK",
    "Maltese": "UD_Maltese-MUDT",
    "Uyghur": "UD_Uyghur-UDT",
    "Wolof": "UD_Wolof-WTB",
}
NER_CORPORA = {
    "Danish": ("UNER_Danish-DDT", "iob2", "-,word,tag"),
    "WNUT17": ("WNUT17", "conll", "word,tag"),
}

Sentence = list[list[str]]  # Each token's fields.


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Path
    dev: Path
    test: Path
    columns: str | None = None  # The value of `--columns`; a treebank needs none.


def treebanks(folder: Path) -> dict[str, Corpus]:
    return {name: Corpus(name, *splits(folder / sub, "conllu")) for name, sub in TREEBANKS.items()}


def ner_corpora(folder: Path) -> dict[str, Corpus]:
    return {
        name: Corpus(name, *splits(folder / sub, suffix), columns)
        for name, (sub, suffix, columns) in NER_CORPORA.items()
    }


def splits(folder: Path, suffix: str) -> tuple[Path, Path, Path]:
    return tuple(folder / f"{split}.{suffix}.gz" for split in ("train", "dev", "test"))


def read_text(path: Path) -> str:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return file.read()


def sentences(text: str) -> list[Sentence]:
    """A comment has no tab, which tells it from a word that starts with `#`."""
    return [
        [line.split("\t") for line in lines if "\t" in line]
        for filled, lines in groupby(text.split("\n"), lambda line: bool(line.strip()))
        if filled
    ]


def as_text(rows: Iterable[Sentence], end: str = "") -> str:
    """A token a line, and the line `end` after each sentence."""
    return "".join("\n".join([*map("\t".join, sentence), end, ""]) for sentence in rows)


def column(path: Path, columns: str, name: str) -> list[list[str]]:
    """Each sentence's values of one of the `columns`, such as `word` or `tag`."""
    place = columns.split(",").index(name)
    return [[token[place] for token in sentence] for sentence in sentences(read_text(path))]


def las(gold_path: Path, predicted_conllu_text: str) -> float:
    gold = udeval.load_conllu(StringIO(read_text(gold_path)), str(gold_path), {})
    predicted = udeval.load_conllu(StringIO(predicted_conllu_text), "the prediction", {})
    return 100 * udeval.evaluate(gold, predicted)["LAS"].f1


def span_f1(gold_tags: Sequence[list[str]], predicted_tags: Sequence[list[str]]) -> float:
    return 100 * float(f1_score(gold_tags, predicted_tags))


def bare(conllu: str) -> str:
    """The same tokens, without any annotation."""
    rows = (line.split("\t") for line in conllu.split("\n"))
    kept = (row for row in rows if len(row) == 1 or "." not in row[0])
    return "\n".join("\t".join([*r[:2], *"_" * 7, r[9]] if len(r) > 1 else r) for r in kept)


def plain_text(conllu: str) -> str:
    """Its sentences in a row, with a blank line where a paragraph or a document begins."""
    text = ""
    for line in conllu.split("\n"):
        if line.startswith(("# newpar", "# newdoc")):
            text += "\n\n"
        elif line.startswith("# text = "):
            text += line.removeprefix("# text = ") + " "
    return text


def ud_scores(gold: str, from_words: str, from_text: str) -> dict[str, float]:
    """The official scores of two annotations: of the gold tokens, and of the plain text."""

    def scores(predicted: str, names: Sequence[str]) -> dict[str, float]:
        both = (udeval.load_conllu(StringIO(text), "-", {}) for text in (gold, predicted))
        found = udeval.evaluate(*both)
        return {name: 100 * found[name].f1 for name in names}

    cut = scores(from_text, ["Tokens", "Sentences", "Words", "LAS"])
    cut["LAS from text"] = cut.pop("LAS")
    return scores(from_words, ["UPOS", "UFeats", "Lemmas", "LAS"]) | cut
