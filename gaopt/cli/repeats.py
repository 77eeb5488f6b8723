"""Refusing a flag that is given twice, of which click would keep only the last value."""

from collections import Counter

import click


class Group(click.Group):
    """It checks the flags of whichever of its commands is called."""

    group_class = type  # Its subgroups are of this class too.

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            _refuse_repeats(click.Context(command, parent=ctx, info_name=name), rest)
        return name, command, rest


def _refuse_repeats(context: click.Context, args: list[str]) -> None:
    _, _, given = context.command.make_parser(context).parse_args(list(args))
    for flag, count in Counter(given).items():
        if count == 1 or not isinstance(flag, click.Option) or flag.multiple:
            continue
        if not flag.is_flag:
            raise click.UsageError(
                f"{flag.opts[0]} is given {count} times, but takes one value. Give it once.",
                context,
            )
        if flag.secondary_opts and flag.opts[0] in args and flag.secondary_opts[0] in args:
            raise click.UsageError(
                f"Give either {flag.opts[0]} or {flag.secondary_opts[0]}, not both.", context
            )
