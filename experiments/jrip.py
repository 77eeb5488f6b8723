"""Weka's JRip as a peer, and our rule learner's default accuracies: python -m experiments.jrip"""

import os
import re
from pathlib import Path

import numpy as np

from experiments.timing import Cost, measure
from gaopt import load_dataset
from gaopt.datasets.dataset import Dataset
from learners import RipperClassifier
from learners.ripper.fold import RipperFold
from learners.table import encode_table

WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")  # Where Debian puts it.
DATASETS = ("diminutive", "wsd-line", "wsd-little", "wsd-make", "wsd-then", "wsd-time")
N_FOLDS = 10


def write_arff(path: Path, data: Dataset) -> None:
    """Write symbols as their codes, which need no quoting and change nothing for a learner."""
    table = encode_table(data.X, data.y)
    lines, cells = ["@relation rows"], []
    for feature, (column, codes) in enumerate(zip(table.columns, table.codes, strict=True)):
        if data.numeric[feature]:
            kind = "numeric"
            spellings = ["?" if np.isnan(x) else str(x) for x in column.numbers]
        else:
            spellings = [f"v{code}" for code in range(len(column.values))]
            kind = f"{{{','.join(spellings)}}}"
        lines.append(f"@attribute f{feature + 1} {kind}")
        cells.append([spellings[code] for code in codes])
    classes = [f"c{code}" for code in range(len(table.classes))]
    lines += [f"@attribute class {{{','.join(classes)}}}", "@data"]
    lines += map(",".join, zip(*cells, [classes[label] for label in table.labels], strict=True))
    path.write_text("\n".join(lines) + "\n")


def jrip_cross_validation(data: Dataset, folder: Path) -> Cost:
    """Cross-validate JRip in one JVM, on Weka's own stratified folds.

    Weka 3.6 always fits one more model, on all rows, so the cost is that of eleven fits.
    """
    write_arff(folder / "rows.arff", data)
    command = ["java", "-cp", WEKA_JAR, "weka.classifiers.rules.JRip", "-t", "rows.arff"]
    cost = measure([*command, "-x", str(N_FOLDS), "-o", "-v"], folder)
    jrip_accuracy(cost)  # Weka exits with 0 even when it fails.
    return cost


def jrip_accuracy(cost: Cost) -> float:
    counts = re.findall(r"[Cc]orrectly Classified Instances\s+(\d+)", cost.output)
    if len(counts) != 2:
        raise RuntimeError(f"JRip reported no accuracy:\n{cost.output[-2000:]}")
    right, wrong = map(int, counts)
    return right / (right + wrong)


def interleaved_accuracy(data: Dataset) -> float:
    """Cross-validate the default `RipperClassifier`, with row i in fold i mod 10."""
    table, rows = encode_table(data.X, data.y), np.arange(len(data))
    params, predicted = RipperClassifier().get_params(), np.empty_like(rows)
    for part in range(N_FOLDS):
        is_test = rows % N_FOLDS == part
        fold = RipperFold(table, rows[~is_test], rows[is_test])
        predicted[is_test] = fold.predict(range(table.n_features), params, ((),))[0]
    return float(np.mean(predicted == table.labels))


def main() -> None:
    for name in DATASETS:
        print(f"{name:<12}{100 * interleaved_accuracy(load_dataset(name)):6.2f}")


if __name__ == "__main__":
    main()
