"""The command that scores and tests two systems' output files."""

import json
from pathlib import Path
from typing import Any

import click

from gaopt.cli.console import say
from gaopt.cli.flags import INPUT_FILE, as_json
from gaopt.options import as_list, check_number


@click.command()
@click.argument("gold", type=INPUT_FILE)
@click.argument("a", type=INPUT_FILE)
@click.argument("b", type=INPUT_FILE)
@click.option(
    "--format",
    metavar="NAME",
    help="labels, table, timbl, conll or tags; or one for each file, such as table,timbl,labels."
    "  [default: guessed]",
)
@click.option("--encoding", metavar="NAME", help="Such as cp1251.  [default: guessed]")
@click.option("--columns", metavar="NAMES", help="With --format tags: those of GOLD.")
@click.option(
    "--target", metavar="NAME", help="With --format tags, in CoNLL-U: upos, xpos or misc:KEY."
)
@click.option(
    "--scoring",
    metavar="NAME",
    help="For labels: accuracy, f1_macro, recall_micro, precision:LABEL and the like. For tags "
    "also span_f1. For parses: las, uas or label_accuracy.  [default: accuracy, or las]",
)
@click.option(
    "--groups",
    type=INPUT_FILE,
    help="One group name for each row or word; a group is shuffled as a whole.  "
    "[default: GOLD's sentences, if it has any]",
)
@click.option("--no-punctuation", is_flag=True, help="Leave punctuation out of parses' scores.")
@click.option("--seed", default=0, show_default=True, help="Seeds shuffles and bootstrap.")
@as_json
def significance(gold: Path, a: Path, b: Path, **options: Any) -> None:
    """Score the outputs of systems A and B against GOLD, and test their difference.

    The files hold one label a line, TiMBL's output (GOLD may then be the test file), tagged
    corpora, or parses in CoNLL-X or CoNLL-U. Blank lines in GOLD end sentences.
    """
    check_number("seed", options["seed"], 0, 2**32 - 1, whole=True)
    formats = as_list(options["format"].lower()) if options["format"] else ()
    if len(formats) not in (0, 1, 3):
        raise click.UsageError("--format takes one name, or three: for GOLD, A and B.")

    from gaopt.datasets.outputs.reading import read_groups, read_outputs
    from gaopt.datasets.sentences.sources import TagSource
    from gaopt.report.two_systems import two_systems_text, verdict
    from gaopt.studies.two_systems import compare_outputs

    encoding = options["encoding"]
    source = TagSource(encoding, options["columns"], options["target"])
    outputs = read_outputs((gold, a, b), (formats * 3)[:3], source, say)
    groups = options["groups"] and read_groups(options["groups"], outputs[0], encoding, say)
    punctuation = not options["no_punctuation"]
    result = compare_outputs(outputs, options["scoring"], groups, punctuation, options["seed"])
    if options["as_json"]:
        click.echo(json.dumps({"verdict": verdict(result), **result}))
    else:
        click.echo(two_systems_text(result))
