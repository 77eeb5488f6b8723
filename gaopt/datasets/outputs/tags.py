"""Tagged corpora, as `gaopt predict` writes them."""

from collections.abc import Sequence
from pathlib import Path

from gaopt.datasets.formats.text import read_text
from gaopt.datasets.outputs.output import Line, Output
from gaopt.datasets.sentences.column_files import check_widths, cut_columns
from gaopt.datasets.sentences.sentence import Sentence
from gaopt.datasets.sentences.sources import TagSource


def read_tags(paths: Sequence[Path], source: TagSource) -> list[Output]:
    """The gold file comes first. A system's tag stands in its last column, except in CoNLL-U."""
    gold = source.read(paths[0], None, lambda _: None)
    outputs = [_output(paths[0], gold.items)]
    for path in paths[1:]:
        if gold.layout.get("conll"):
            outputs.append(_output(path, source.read(path, None, lambda _: None).items))
            continue
        corpus = cut_columns(path, read_text(path, source.encoding).split("\n"))
        check_widths(corpus)
        word = gold.layout["columns"].index("word")
        places = {"word": word if word < corpus.width - 1 else 0, "tag": corpus.width - 1}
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
