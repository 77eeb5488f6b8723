"""Weka's JRip as a peer, and our rule learner's default accuracies: python -m experiments.jrip"""

import os
import re
from pathlib import Path

import numpy as np

from experiments.timing import Cost, measure
from gaopt import Dataset, load_dataset
from gaopt.extend import make_task

WEKA_JAR = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")  # Where Debian puts it.
DATASETS = ("diminutive", "wsd-line", "wsd-little", "wsd-make", "wsd-then", "wsd-time")
N_FOLDS = 10


def write_arff(path: Path, data: Dataset) -> None:
    """Write symbols as their codes, which need no quoting and change nothing for a learner."""
    lines, cells = ["@relation rows"], []
    for feature, column in enumerate(data.X.T.tolist()):
        if data.numeric[feature]:
            kind = "numeric"
            cells.append([str(x) if np.isfinite(x) else "?" for x in column])
        else:
            codes = {symbol: f"v{code}" for code, symbol in enumerate(dict.fromkeys(column))}
            kind = f"{{{','.join(codes.values())}}}"
            cells.append([codes[symbol] for symbol in column])
        lines.append(f"@attribute f{feature + 1} {kind}")
    classes = {label: f"c{code}" for code, label in enumerate(np.unique(data.y))}
    lines += [f"@attribute class {{{','.join(classes.values())}}}", "@data"]
    lines += map(",".join, zip(*cells, [classes[label] for label in data.y], strict=True))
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
    task = make_task(data, learner="ripper", split="interleaved", folds=N_FOLDS)
    fit = task.cross_validate(task.default)
    if not fit.usable:  # A failure would otherwise be timed as a fast fit.
        raise RuntimeError(fit.error)
    return fit.score


def main() -> None:
    for name in DATASETS:
        print(f"{name:<12}{100 * interleaved_accuracy(load_dataset(name)):6.2f}")


if __name__ == "__main__":
    main()
