"""How a parser's time grows with the length of a sentence."""

import sys
from pathlib import Path

from experiments.results import markdown
from experiments.timing import measure, median_seconds
from gaopt.extend import make_task

LENGTHS = (45, 450, 4500)
Sentence = dict[str, list]


def growth(folder: Path) -> str:
    """The same words, joined into ever longer sentences. Training and parsing count together."""
    export = "-m gaopt datasets export turkish-web --out whole.conllu"
    measure([sys.executable, *export.split()], folder)
    sentences, rows = _read(folder / "whole.conllu"), []
    for system in ("arc-eager", "swap"):
        for_a_word = [_seconds_for_a_word(_joined(sentences, n), system) for n in LENGTHS]
        ratios = (10 * for_a_word[step + 1] / for_a_word[step] for step in range(len(LENGTHS) - 1))
        rows.append((f"`{system}`", *(f"{ratio:.1f}×" for ratio in ratios)))
    return markdown(("system", "450 words beside 45", "4,500 beside 450"), rows)


def _seconds_for_a_word(sentences: list[Sentence], system: str) -> float:
    def train_and_parse() -> None:
        task = make_task(sentences, task="parse", folds=2)  # A task would remember its parser.
        task.fit([task.default.updated({"system": system})]).predict(sentences)

    seconds = median_seconds(train_and_parse)
    return seconds / sum(len(each["word"]) for each in sentences)


def _read(path: Path) -> list[Sentence]:
    sentences = []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        words = [line.split("\t") for line in block.split("\n") if not line.startswith("#")]
        _, word, _, upos, _, _, head, deprel, *_ = map(list, zip(*words, strict=True))
        sentences.append({"word": word, "upos": upos, "head": [*map(int, head)], "deprel": deprel})
    return sentences


def _joined(sentences: list[Sentence], length: int) -> list[Sentence]:
    """Each root hangs from the one before it. Words too few for a last sentence are left out."""
    joined, parts = [], []
    for sentence in sentences:
        parts.append(sentence)
        if sum(len(part["word"]) for part in parts) >= length:
            joined.append(_as_one(parts))
            parts = []
    return joined


def _as_one(parts: list[Sentence]) -> Sentence:
    whole: Sentence = {name: [] for name in parts[0]}
    root = 0
    for part in parts:
        before = len(whole["word"])
        whole["head"] += [head + before if head else root for head in part["head"]]
        root = before + part["head"].index(0) + 1
        for name in ("word", "upos", "deprel"):
            whole[name] += part[name]
    return whole
