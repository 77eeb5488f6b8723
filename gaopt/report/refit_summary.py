"""What a refit has found, in a few lines."""

from gaopt.runs.refits import RefitRecord, Tested
from gaopt.stats.display import score_label, show_interval, show_score
from gaopt.text import counted


def refit_lines(record: RefitRecord) -> list[str]:
    """The old model's scores, now and then, and what the new one has learned from."""
    scoring, seen, lines = record["scoring"], record["seen_rows"], []
    now, then = record["old_model"], record["search_test"]
    if now:
        rows = counted(now["rows"], "row" if seen is None else "new row")
        lines.append(f"The old model's {score_label(scoring)}:")
        lines.append(f"  now, on {rows}: {_shown(now, scoring)}")
        if then:
            rows = counted(then["rows"], "row")
            lines.append(f"  in the search's test, on {rows}: {_shown(then, scoring)}")
        if seen:
            lines.append(f"That leaves out {counted(seen, 'row')} that it had learned from.")
    elif seen == record["rows"]:
        lines.append("The old model has no score: every row equals one that it had learned from.")
    rows = counted(record["rows"], "row")
    return [*lines, f"The new model has learned from all {rows}, so it has no test score."]


def _shown(tested: Tested, scoring: str) -> str:
    ends = tested["interval"]
    spread = f"95% interval {show_interval(ends, scoring)}" if ends else "too few for an interval"
    return f"{show_score(tested['score'], scoring)} ({spread})"
