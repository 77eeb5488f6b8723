"""The run folder of a search that a scikit-learn estimator makes."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from gaopt.runs.files import write_json
from gaopt.runs.folder import RESULT, branch_off, earlier_result, kept_longer_run
from gaopt.search.loop import FINISHED, INTERRUPTED, Observer, Search
from gaopt.search.methods import Method
from gaopt.search.options import Limits
from gaopt.studies.search_result import search_result
from gaopt.studies.searcher import Searcher, claim_for


def search_into(
    out: Path, searcher: Searcher, method: Method, limits: Limits, observers: Sequence[Observer]
) -> Search:
    """Search or resume, and write the result and the report. The model stays in the estimator."""
    from gaopt.report.publish import try_report

    with claim_for([searcher], method, out, "") as journal:
        search = searcher.search(method, limits, observers, journal)
        if search.stopped != INTERRUPTED:
            result, earlier = search_result(searcher, method, search), earlier_result(out)
            if earlier and earlier["fits"] > result["fits"] and search.stopped != FINISHED:
                out = branch_off(out, result["fits"])
                warnings.warn(kept_longer_run(out), stacklevel=4)
            write_json(out / RESULT, "result", result)
            try_report(out)
    return search
