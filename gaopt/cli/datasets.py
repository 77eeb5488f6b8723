"""The command that lists the bundled sets."""

import json

import click

from gaopt.cli import options as shared


@click.command()
@shared.as_json
def datasets(as_json: bool) -> None:
    """List the bundled data sets."""
    from gaopt.datasets.bundled import catalogue, load_dataset
    from gaopt.report.text import Table

    listed = {}
    for name, about in catalogue().items():
        data = load_dataset(name)
        listed[name] = {
            "task": about["task"],
            "licence": about["licence"],
            "rows": len(data),
            "test_rows": len(data.test) if data.test else 0,
            "features": len(data.feature_names),
            "classes": len(set(data.y)),
        }
    if as_json:
        click.echo(json.dumps(listed))
        return
    header = ("name", "task", "licence", "rows", "test rows", "features", "classes")
    rows = [(name, *map(str, facts.values())) for name, facts in listed.items()]
    click.echo(Table(header, rows, labels=3).text())
