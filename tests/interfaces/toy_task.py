"""A task whose units are sentences: {"words": [...], "tags": [...]}."""

from dataclasses import dataclass
from typing import ClassVar

from gaopt.extend import Options, Ratio, Source, Task, TaskType, option


@dataclass(frozen=True)
class SentenceFile(Source):
    separator: str = option("/", "What stands between a word and its tag.")

    def units(self, path):
        lines = path.read_text("utf-8").splitlines()
        sentences = [[token.partition(self.separator) for token in line.split()] for line in lines]
        return [{"words": [t[0] for t in s], "tags": [t[2] for t in s]} for s in sentences if s]


@dataclass(frozen=True)
class TaggingOptions(Options):
    ending: int = option(2, "Letters in a word's ending.", low=1)


class Tagging(Task):
    feature_names = ("word", "ending", "before", "after", "length")
    metrics: ClassVar = {"word_accuracy": Ratio()}

    def train(self, candidate, data):
        rows = [row for sentence in data for row in self._rows(sentence, candidate)]
        tags = [tag for sentence in data for tag in sentence["tags"]]
        return candidate, self.lineup.estimator(candidate).fit(rows, tags)

    def predict(self, model, inputs):
        candidate, learner = model
        return [learner.predict(self._rows(sentence, candidate)).tolist() for sentence in inputs]

    def tally(self, data, predictions):
        pairs = zip((sentence["tags"] for sentence in data), predictions, strict=True)
        return [(sum(map(str.__eq__, gold, tags)), len(gold)) for gold, tags in pairs]

    def show(self, inputs, predictions):
        return "".join(" ".join(tags) + "\n" for tags in predictions)

    def _rows(self, sentence, candidate):
        words = ["", *sentence["words"], ""]
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            row = word, word[-self.options.ending :], before, after, len(word)
            yield [row[feature] for feature in candidate.features]


TAGGING = TaskType(
    "toy-tag",
    Tagging,
    unit="sentence",
    learner="ballot",
    scoring="word_accuracy",
    options=TaggingOptions,
    source=SentenceFile,
)
