"""What any output file comes to, and the check that two of them are about the same rows."""

from dataclasses import dataclass, field
from pathlib import Path

from gaopt.errors import GaoptError


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    sentence: int  # Blank lines end sentences.


@dataclass(frozen=True)
class Output:
    """One entry in each list for each row or word. Lists that a format lacks are empty."""

    path: Path
    reading: str  # How the file was read, in words.
    lines: list[Line]
    labels: list[str]
    words: list[str] = field(default_factory=list)
    true_labels: list[str] = field(default_factory=list)  # TiMBL repeats them in its output.
    heads: list[int] = field(default_factory=list)
    is_punctuation: list[bool] = field(default_factory=list)

    @property
    def has_sentences(self) -> bool:
        return self.lines[-1].sentence > self.lines[0].sentence

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row].number}"

    def starts_sentence(self, row: int) -> bool:
        return row == 0 or self.lines[row].sentence != self.lines[row - 1].sentence


def split_lines(text: str) -> list[Line]:
    """Return the lines that are not blank."""
    lines, sentence = [], 0
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            lines.append(Line(number, line.strip(), sentence))
        else:
            sentence += 1
    return lines


def check_aligned(gold: Output, other: Output) -> None:
    """Refuse `other` at the first line where it shows that it is not about the rows of `gold`."""
    # TiMBL drops blank lines, so labels may come without the gold file's sentence ends.
    by_sentence = bool(gold.words) or (gold.has_sentences and other.has_sentences)
    # Features are not compared: two systems may well use different ones.
    repeated = (other.words, gold.words) if gold.words else (other.true_labels, gold.labels)
    shared = min(len(gold.lines), len(other.lines))
    for row in range(shared):
        if by_sentence and gold.starts_sentence(row) != other.starts_sentence(row):
            early, late = (gold, other) if gold.starts_sentence(row) else (other, gold)
            raise _misaligned(
                f"{early.place(row)} starts a sentence, but {late.place(row)} continues one"
            )
        if repeated[0] and repeated[0][row] != repeated[1][row]:
            kind = "word" if gold.words else "true class"
            raise _misaligned(
                f"{other.place(row)} has the {kind} {repeated[0][row]!r}, "
                f"but {gold.place(row)} has {repeated[1][row]!r}"
            )
    if len(gold.lines) != len(other.lines):
        long, short = (gold, other) if len(gold.lines) > shared else (other, gold)
        raise _misaligned(
            f"{long.place(shared)} has no counterpart in {short.path}, which ends after "
            f"{shared:,} of {len(long.lines):,} rows"
        )


def _misaligned(difference: str) -> GaoptError:
    return GaoptError(f"The files do not line up: {difference}.")
