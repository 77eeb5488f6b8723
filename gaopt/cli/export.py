"""The command that takes a model out of gaopt."""

from pathlib import Path

import click

from gaopt.cli import console
from gaopt.cli.flags import RUN
from gaopt.runs.files import write_output
from gaopt.runs.folder import RunFolder
from gaopt.text import printable


@click.command()
@click.argument("run", type=RUN)
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="A new file."
)
@click.option("--trust", is_flag=True, help="Let the run import the class that it names.")
@click.option("--point", type=int, help="Use this point of the Pareto front, not the winner.")
def export(run: Path, out: Path, trust: bool, point: int | None) -> None:
    """Write the model in RUN as a fitted scikit-learn pipeline, in a joblib file.

    For the learner timbl, write an instance file, and print the command that reproduces the model.
    """
    import sklearn

    from gaopt.tasks.predictor import Predictor
    from gaopt.tasks.table.export import export_pipeline
    from gaopt.tasks.table.task import TableTask
    from gaopt.tasks.table.timbl_export import export_timbl

    if out.is_file():
        raise click.UsageError(f"{out} exists. Remove it, or choose another --out.")
    predictor = Predictor.load(RunFolder(run).folder, trust).at(point)
    if not isinstance(task := predictor.task, TableTask):
        raise click.UsageError("Only a table's model can be exported. Use gaopt predict.")
    if hasattr(task.lineup.sort_genes(predictor.members[0])[0].estimator, "timbl_options"):
        text = export_timbl(predictor, out)
    else:
        write_output(out, export_pipeline(predictor.model, task.data))
        text = printable(f"Wrote {out}. Open it with joblib.load, under scikit-learn ")
        text += f"{sklearn.__version__}."
    console.begin_answer()
    click.echo(text)
