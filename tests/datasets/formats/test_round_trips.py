"""Random tables, written in each format and read back."""

import csv
import gzip
import io
from random import Random

import pytest
from openpyxl import Workbook

from gaopt.datasets.reading import read_dataset, read_like

TOKENS = ["NA", "null", "nan", "#", "%", "?", "007", "1e5", "the", "The", "café", "l'eau", ";"]
WORDS = [*TOKENS, '"', ",", "."]
PHRASES = [*WORDS, "New York", 'a "b", c', "two\nlines", "a\tb", "{x}", "back\\slash"]
SEEDS = range(8)


def random_rows(rng, symbols, numbers=True):
    """Symbols are str and numbers float; None is a missing number."""
    kinds = [numbers and rng.random() < 0.5 for _ in range(rng.randint(2, 6))]

    def number():
        return None if rng.random() < 0.05 else round(rng.uniform(-2000, 2000), 2)

    return [
        [*(number() if numeric else rng.choice(symbols) for numeric in kinds), "XYZ"[row % 3]]
        for row in range(rng.randint(25, 60))
    ]


def names_for(rows):
    return [*["left", "word", "größe", "right", "stem", "ending"][: len(rows[0]) - 1], "kind"]


def spelled(row, missing, mark="."):
    return [
        missing if cell is None else cell if isinstance(cell, str) else str(cell).replace(".", mark)
        for cell in row
    ]


def read_back(path, content, rng, **options):
    path.write_bytes(gzip.compress(content) if rng.random() < 0.3 else content)
    data = read_dataset(path, report=[].append, **options)
    again = read_like(path, data.form(), labelled=True, report=[].append)
    assert cells(again) == cells(data)
    return data


def cells(data):
    rows = zip(data.X.tolist(), data.y, strict=True)
    return [[*(None if cell != cell else cell for cell in row), label] for row, label in rows]


@pytest.mark.parametrize("seed", range(60))
def test_delimited_text_in_any_dialect(tmp_path, seed):
    rng = Random(seed)
    rows = random_rows(rng, PHRASES)
    separator, header = rng.choice(",;\t"), rng.random() < 0.7
    mark = rng.choice(".,") if separator != "," else "."
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=separator,
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    if header:
        writer.writerows([*rng.choice([[], [["My table"], []]]), names_for(rows)])
    writer.writerows(spelled(row, rng.choice(["", "?", "NA"]), mark) for row in rows)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
    data = read_back(tmp_path / "t.csv", text.getvalue().encode(encoding), rng)
    assert cells(data) == rows
    assert ([*data.feature_names, data.target] == names_for(rows)) == header


@pytest.mark.parametrize("seed", SEEDS)
def test_workbooks(tmp_path, seed):
    rng = Random(seed)
    rows = random_rows(rng, PHRASES)
    book, content, margin = Workbook(), io.BytesIO(), [None] * rng.randint(0, 2)
    for row in [*rng.choice([[], [["My table"], []]]), names_for(rows), *rows]:
        book.active.append(margin + row)
    book.save(content)
    assert cells(read_back(tmp_path / "t.xlsx", content.getvalue(), rng)) == rows


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_arff(tmp_path, seed, sparse):
    def quoted(symbol):
        escaped = symbol.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n")
        return f"'{escaped}'"

    rng = Random(seed)
    rows = random_rows(rng, PHRASES)
    lines = ["% A comment", "@RELATION random"]
    for name, cell in zip(names_for(rows), rows[0], strict=True):
        values = "{" + ", ".join(map(quoted, "XYZ" if name == "kind" else PHRASES)) + "}"
        lines.append(f"@attribute {name} {values if isinstance(cell, str) else 'NUMERIC'}")
    lines.append("@data")
    for row in rows:
        texts = spelled([quoted(cell) if isinstance(cell, str) else cell for cell in row], "?")
        entries = [f"{i} {text}" for i, text in enumerate(texts) if text not in ("'NA'", "'X'")]
        lines.append("{" + ", ".join(entries) + "}" if sparse else ",".join(texts))
    assert cells(read_back(tmp_path / "t", "\n".join(lines).encode(), rng)) == rows


@pytest.mark.parametrize(
    ("separator", "end", "symbols"),
    [(" ", "", WORDS), (" \t ", "", WORDS), ("\t", "", WORDS), (",", ".", [*TOKENS, '"', "."])],
)
@pytest.mark.parametrize("seed", SEEDS)
def test_timbl_text_needs_no_options(tmp_path, seed, separator, end, symbols):
    rng = Random(seed)
    rows = random_rows(rng, symbols, numbers=seed % 2)
    text = "".join(separator.join(spelled(row, "?")) + end + "\n" for row in rows)
    assert cells(read_back(tmp_path / "t.train", text.encode(), rng)) == rows


@pytest.mark.parametrize("seed", SEEDS)
def test_compact(tmp_path, seed):
    rng = Random(seed)
    rows = [[cell * 2 for cell in row] for row in random_rows(rng, 'ab,."1é', numbers=False)]
    content = "\n".join(map("".join, rows)).encode()
    assert cells(read_back(tmp_path / "t", content, rng, format="compact", width=2)) == rows


@pytest.mark.parametrize("seed", SEEDS)
def test_sparse(tmp_path, seed):
    rng = Random(seed)
    rows = random_rows(rng, ["0", "0", "a", ",", ")", "NA"], numbers=False)
    lines = []
    for *values, label in rows:
        pairs = [f"({number},{value})" for number, value in enumerate(values, 1) if value != "0"]
        lines.append(f"{''.join(rng.sample(pairs, len(pairs)))} {label}.")
    assert cells(read_back(tmp_path / "t", "\n".join(lines).encode(), rng)) == rows


@pytest.mark.parametrize("seed", SEEDS)
def test_binary(tmp_path, seed):
    rng = Random(seed)
    rows = random_rows(rng, "01", numbers=False)
    lines = [
        "".join(f"{number}," for number, bit in enumerate(bits, 1) if bit == "1") + label
        for *bits, label in rows
    ]
    assert cells(read_back(tmp_path / "t", "\n".join(lines).encode(), rng, format="binary")) == rows
