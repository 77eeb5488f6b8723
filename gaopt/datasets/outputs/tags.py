"""Tagged corpora, as `gaopt predict` writes them."""

from collections.abc import Sequence
from pathlib import Path

from gaopt.datasets.formats.text import read_text
from gaopt.datasets.outputs.output import Line, Output
from gaopt.datasets.sentences.column_files import (
    check_widths,
    cut_columns,
    cut_endless,
    fill_blank_words,
    unquoted,
)
from gaopt.datasets.sentences.sentence import SLASH, Sentence
from gaopt.datasets.sentences.sources import TagSource


def read_tags(paths: Sequence[Path], source: TagSource) -> list[Output]:
    """The gold file comes first. In a system's column file, the tag stands last."""
    gold = source.read(paths[0], None, lambda _: None)
    outputs = [_output(paths[0], gold.items)]
    for path in paths[1:]:
        if gold.layout.get("conll") or gold.layout["separator"] == SLASH:
            outputs.append(_output(path, source.read(path, None, lambda _: None).items))
            continue
        corpus = unquoted(cut_columns(path, read_text(path, source.encoding).split("\n")))
        check_widths(corpus)
        word = gold.layout["columns"].index("word")
        places = {"word": word if word < corpus.width - 1 else 0, "tag": corpus.width - 1}
        corpus = fill_blank_words(corpus, places["word"], lambda _: None)
        corpus = cut_endless(corpus, places["word"], len(gold) > 1, lambda _: None)
        outputs.append(_output(path, corpus.pick(places, None)))
    return outputs


def _output(path: Path, sentences: Sequence[Sentence]) -> Output:
    lines, first = [], 1
    for number, sentence in enumerate(sentences):
        origin = sentence.origin
        lines += [Line(first + place, origin.lines[place], number) for place in origin.tokens]
        first += len(origin.lines)
    tags, words = ([cell for one in sentences for cell in one[key]] for key in ("tag", "word"))
    return Output(path, "a tagged corpus", lines, tags, words)
