"""The commands that list and export the bundled sets, and build others from corpora."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gaopt.cli import flags
from gaopt.cli.console import say
from gaopt.cli.repeats import Group
from gaopt.datasets.corpora.rows import Row, gzipped, row_text
from gaopt.datasets.corpora.semcor import WORD_CLASSES
from gaopt.datasets.corpora.tagged import FORMATS, Document
from gaopt.errors import GaoptError

NEW_FILE = click.Path(dir_okay=False, path_type=Path)
WIDEST_WINDOW = 100

out = click.option(
    "--out", type=NEW_FILE, required=True, help="A new file; gzipped if its name ends in .gz."
)
test_out = click.option("--test-out", type=NEW_FILE, help="A new file for the test rows.")


@click.group(
    cls=Group,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
)
@flags.as_json
@click.pass_context
def datasets(context: click.Context, as_json: bool) -> None:
    """List the bundled data sets, export one, or build rows from a corpus."""
    if context.invoked_subcommand is None:
        _list_sets(as_json)
    elif as_json:
        raise click.UsageError(f"--json goes with the list, not with {context.invoked_subcommand}.")


def _list_sets(as_json: bool) -> None:
    from gaopt.datasets.bundled import catalogue
    from gaopt.report.text import TextTable

    listed = {
        name: {"task": about["task"], "licence": about["licence"], **_sizes(name)}
        for name, about in catalogue().items()
    }
    if as_json:
        click.echo(json.dumps(listed))
        return
    header = ("name", "task", "licence", "rows", "test rows", "features", "classes")
    rows = [(name, *map(str, facts.values())) for name, facts in listed.items()]
    click.echo(TextTable(header, rows, labels=3).text())


def _sizes(name: str) -> dict[str, int]:
    """A treebank's rows are its sentences, and its classes are its relations."""
    from gaopt.datasets.bundled import bundled_files, load_dataset, own_task
    from gaopt.datasets.sentences.conll import INPUTS
    from gaopt.datasets.sentences.sources import TreeSource
    from gaopt.datasets.units import Data

    data: Data
    if own_task(name) == "parse":
        files = bundled_files(name, "parse")
        data = trees = TreeSource().read(files["train"], files["test"], lambda _: None)
        features, classes = len(INPUTS), {each for tree in trees for each in tree["deprel"]}
    else:
        data = table = load_dataset(name)
        features, classes = len(table.feature_names), set(table.y)
    return {
        "rows": len(data),
        "test_rows": len(data.test) if data.test else 0,
        "features": features,
        "classes": len(classes),
    }


@datasets.command()
@click.argument("name")
@out
@click.option("--dev-out", type=NEW_FILE, help="A new file for the dev sentences.")
@test_out
def export(name: str, out: Path, dev_out: Path | None, test_out: Path | None) -> None:
    """Write a bundled set as a table, or as CoNLL-U.

    In a table the class comes last and there is no header, so `timbl -F Columns` reads it.
    """
    from gaopt.datasets.bundled import bundled_files, notice_path, own_task
    from gaopt.datasets.formats.text import read_bytes

    files = bundled_files(name, task := own_task(name))
    units, describe = ("sentences", _sentence_counts) if task == "parse" else ("rows", _row_counts)
    wanted = {"train": out, "dev": dev_out, "test": test_out}
    for part, path in wanted.items():
        if path and part not in files:
            raise GaoptError(f"{name} has no {part} {units}. Leave out --{part}-out.")
    _check_new(out, test_out, dev_out)
    for part, path in wanted.items():
        if path:
            _write(path, read_bytes(files[part]), describe)
        elif part in files:
            say(f"{name} also has {part} {units}, which --{part}-out writes.")
    say(f"If you pass the {units} on, include {notice_path(name)}.")


@datasets.group()
def build() -> None:
    """Build rows from an annotated corpus."""


@build.command()
@click.argument("semcor", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("lemma")
@click.option("--word-class", type=click.Choice(sorted(set(WORD_CLASSES.values()))), required=True)
@click.option(
    "--window",
    type=click.IntRange(1, WIDEST_WINDOW),
    metavar="N",
    default=3,
    show_default=True,
    help="Tokens on each side.",
)
@out
def senses(semcor: Path, lemma: str, word_class: str, window: int, out: Path) -> None:
    """Word-sense rows for a lemma of SemCor.

    SEMCOR is the folder that holds brown1 and brown2, as XML. A row has the word and tag of each
    token in the window, with lemma and tag in the middle, and ends in the sense key.
    """
    from gaopt.datasets.corpora.semcor import read_semcor, sense_rows

    _check_new(out)
    rows = sense_rows(read_semcor(semcor), lemma, word_class, window)
    _write(out, row_text(rows))
    if len({row[-1] for row in rows}) == 1:
        say(f"Warning: {lemma!r} has only one sense here, so there is nothing to learn.")


def _row_limit(_context: click.Context, _option: click.Parameter, text: str) -> int | None:
    if text == "all":
        return None
    if not text.isdecimal() or int(text) == 0:
        raise click.BadParameter(f"{text!r} is neither a positive whole number nor 'all'.")
    return int(text)


def _row_option(name: str, default: int, part: str) -> Callable[[Any], Any]:
    return click.option(
        name,
        default=str(default),
        metavar="N|all",
        callback=_row_limit,
        show_default=True,
        help=f"At most this many {part} rows.",
    )


@build.command()
@click.argument("corpus", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--words",
    type=click.Choice(["known", "unknown"]),
    required=True,
    help="Rows for the words that the lexicon has, or for those that it lacks.",
)
@click.option(
    "--format",
    "file_format",
    type=click.Choice(FORMATS),
    help="text is word/TAG, one sentence a line.  [default: guessed from the file names]",
)
@click.option("--separator", help="Between word and tag, in text.  [default: /]")
@click.option("--xpos", is_flag=True, help="Take CoNLL-U's XPOS tags instead of UPOS.")
@_row_option("--train-rows", 10_000, "training")
@_row_option("--test-rows", 5_000, "test")
@out
@test_out
def tags(
    corpus: tuple[Path, ...],
    words: str,
    file_format: str | None,
    separator: str | None,
    xpos: bool,
    train_rows: int | None,
    test_rows: int | None,
    out: Path,
    test_out: Path | None,
) -> None:
    """Part-of-speech rows from a tagged corpus.

    CORPUS is one or more files or folders. Whole documents go to a lexicon (half of the tokens),
    to training (30%) or to testing (20%); a large file is first cut into documents.
    """
    from gaopt.datasets.corpora.parts import divide
    from gaopt.datasets.corpora.tagging import ambiguity_classes, tagging_rows

    _check_new(out, test_out)
    parts = divide([each for path in corpus for each in _read(path, file_format, separator, xpos)])
    lexicon = ambiguity_classes(parts.lexicon)
    say(
        f"Documents: {len(parts.lexicon):,} for the lexicon ({len(lexicon):,} words), "
        f"{len(parts.train):,} for training, {len(parts.test):,} for testing."
    )
    wanted = [("training", parts.train, train_rows, out), ("test", parts.test, test_rows, test_out)]
    files: dict[Path, list[Row]] = {}
    for part, documents, limit, path in wanted:
        if path is None:
            continue
        rows = files[path] = tagging_rows(documents, lexicon, words == "known", limit)
        if not rows:
            raise GaoptError(f"The {part} part has no {words} words. Use a larger corpus.")
        if limit and len(rows) < limit:
            say(f"The {part} part has only {len(rows):,} {words} words, not {limit:,}.")
    for path, rows in files.items():
        _write(path, row_text(rows))


def _read(path: Path, file_format: str | None, separator: str | None, xpos: bool) -> list[Document]:
    from gaopt.datasets.corpora.tagged import guess_format, read_tagged

    file_format = file_format or guess_format(path)
    for option, given, suits in ("--separator", separator, "text"), ("--xpos", xpos, "conllu"):
        if given and file_format != suits:
            raise GaoptError(f"{option} is for --format {suits}; {path} is read as {file_format}.")
    if separator is not None and separator.split() != [separator]:
        raise GaoptError("--separator cannot be empty or hold spaces, which separate the tokens.")
    documents = read_tagged(path, file_format, separator or "/", xpos)
    n_tokens = sum(document.n_tokens for document in documents)
    say(f"Read {path} as {file_format}: {n_tokens:,} tokens.")
    return documents


def _check_new(out: Path, test_out: Path | None = None, dev_out: Path | None = None) -> None:
    """Refuse before any work is done, and before any file is written."""
    taken: dict[Path, str] = {}
    for flag, path in ("--out", out), ("--dev-out", dev_out), ("--test-out", test_out):
        if path is None:
            continue
        if path.is_file():
            raise GaoptError(f"{path} exists. Remove it, or choose another name.")
        if not path.parent.is_dir():
            raise GaoptError(f"Cannot write {path}: there is no folder {path.parent}.")
        if (earlier := taken.setdefault(path.resolve(), flag)) != flag:
            raise GaoptError(f"{earlier} and {flag} both name {path}.")


def _row_counts(lines: list[bytes]) -> str:
    n_classes = len({line.rpartition(b" ")[2] for line in lines})
    return f"{len(lines):,} rows, {lines[0].count(b' ')} features, {n_classes} classes"


def _sentence_counts(lines: list[bytes]) -> str:
    return f"{lines.count(b''):,} sentences"


def _write(path: Path, text: bytes, describe: Callable[[list[bytes]], str] = _row_counts) -> None:
    from gaopt.runs.files import write_output

    write_output(path, gzipped(text) if path.suffix.lower() == ".gz" else text)
    say(f"Wrote {path}: {describe(text.splitlines())}.")
