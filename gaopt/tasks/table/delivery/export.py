"""A table's model as a scikit-learn pipeline that loads without gaopt."""

import io
import re
from dataclasses import replace
from pathlib import Path

import joblib
from sklearn.pipeline import Pipeline

from gaopt.models.carrying import carried
from gaopt.models.frozen import frozen
from gaopt.models.table_model import Label, TableModel
from gaopt.runs.files import write_output
from gaopt.text import printable

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")


def export_pipeline(model: TableModel, out: Path, is_from_file: bool = False) -> str:
    """Write a joblib file, and return what to tell the user."""
    estimator = frozen(replace(model, labels=_typed(model.labels)) if is_from_file else model)
    joblib.dump(Pipeline([("model", carried(estimator))]), content := io.BytesIO(), compress=3)
    write_output(out, content.getvalue())
    return printable(f"Wrote {out}. Open it with joblib.load, where scikit-learn is installed.")


def _typed(labels: tuple[Label, ...]) -> tuple[Label, ...]:
    """A file's classes are text. A data frame has whole numbers and truth values as such."""
    texts = [label for label in labels if isinstance(label, str)]
    if sorted(map(str.lower, texts)) == ["false", "true"]:
        return tuple(text.lower() == "true" for text in texts)
    return tuple(map(int, texts)) if texts and all(map(_WHOLE.fullmatch, texts)) else labels
