"""The peers in tagging: CRFsuite and Mbt. Each trains, and returns span F1 on the test file."""

import ctypes
import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite

from experiments.sequences.clock import timed
from experiments.sequences.corpora import Corpus, as_text, column, read_text, span_f1

PERCEPTRON_EPOCHS = 20  # Better than 5 and 10 on the dev files.
CRFSUITE_SETTINGS = {
    "lbfgs": {"c1": 0.1, "c2": 0.1, "max_iterations": 100},
    "ap": {"max_iterations": PERCEPTRON_EPOCHS},
}
WINDOW, LONGEST_AFFIX = 2, 4
# For known and for unknown words; chosen on the dev files.
RICHER_PATTERNS = ["-p", "dwdwfWaw", "-P", "chnppdwFawsss"]
SENTENCE_END = "<utt>"


def crfsuite(corpus: Corpus, algorithm: str, seed: int = 1) -> dict[str, float]:
    """`lbfgs`, or the averaged perceptron `ap`.

    `train_seconds` is `train()` alone; `with_features_seconds` adds making and loading features.
    """
    (words, tags), (test_words, gold) = (tagged(corpus, p) for p in (corpus.train, corpus.test))
    trainer = pycrfsuite.Trainer(algorithm, CRFSUITE_SETTINGS[algorithm], verbose=False)
    ctypes.CDLL(None).srand(seed)  # The perceptron shuffles with C's rand().
    with TemporaryDirectory() as folder:
        model = str(Path(folder, "model"))
        with timed("with_features") as whole:
            for sentence, its_tags in zip(words, tags, strict=True):
                trainer.append(features(sentence), its_tags)
            with timed() as training:
                trainer.train(model)
        tagger = pycrfsuite.Tagger()
        with tagger.open(model):
            predicted = [tagger.tag(features(sentence)) for sentence in test_words]
    return {"span_f1": span_f1(gold, predicted), **training, **whole}


def features(words: list[str]) -> list[list[str]]:
    edge = [("<edge>", "<edge>")] * WINDOW
    padded = [*edge, *((word.lower(), shape(word)) for word in words), *edge]
    rows = []
    for place, word in enumerate(words):
        row = ["bias", f"word={word}"]
        for offset, (lower, form) in enumerate(padded[place : place + 2 * WINDOW + 1], -WINDOW):
            row += [f"lower{offset}={lower}", f"shape{offset}={form}"]
        for size in range(1, LONGEST_AFFIX + 1):
            row += [f"prefix{size}={word[:size].lower()}", f"suffix{size}={word[-size:].lower()}"]
        rows.append(row)
    return rows


def shape(word: str) -> str:
    """`McCoy-22` is `XxXx-d`."""
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))


def mbt(corpus: Corpus, richer: bool) -> dict[str, float]:
    """The training time is that of the program `mbtg`, with its reading and writing."""
    with TemporaryDirectory() as name:
        folder = Path(name)

        def call(*command: str) -> None:
            subprocess.run(command, cwd=folder, check=True, capture_output=True)

        (words, tags), (test_words, gold) = (tagged(corpus, p) for p in (corpus.train, corpus.test))
        pairs = (zip(*sentence, strict=True) for sentence in zip(words, tags, strict=True))
        (folder / "train").write_text(as_text(pairs, SENTENCE_END), "utf-8")
        (folder / "test").write_text(as_text(map(zip, test_words), SENTENCE_END), "utf-8")
        with timed() as times:
            call("mbtg", "-T", "train", "-s", "settings", *(RICHER_PATTERNS if richer else []))
        call("mbt", "-s", "settings", "-t", "test", "-o", "tagged")
        # It writes word/tag, or word//tag for an unknown word.
        predicted = [
            [token.rpartition("/")[2] for token in sentence.split()]
            for sentence in read_text(folder / "tagged").split(SENTENCE_END)[:-1]
        ]
    return {"span_f1": span_f1(gold, predicted), **times}


def tagged(corpus: Corpus, path: Path) -> tuple[list[list[str]], list[list[str]]]:
    return column(path, corpus.columns, "word"), column(path, corpus.columns, "tag")
