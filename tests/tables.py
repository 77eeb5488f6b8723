"""Small generated tables."""

import numpy as np

from gaopt.datasets.dataset import Dataset


def symbolic_rows(count, seed, features=6, noise=0.1):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, 3, (count, features))
    labels = np.where(rng.random(count) < noise, rng.integers(0, 3, count), codes[:, :2].max(1))
    return [
        [*("abc"[code] for code in row), "XYZ"[label]]
        for row, label in zip(codes, labels, strict=True)
    ]


def as_dataset(rows, **fields):
    cells = np.array(rows, dtype=object)
    names = tuple(f"f{number}" for number in range(1, cells.shape[1]))
    return Dataset(cells[:, :-1], cells[:, -1], names, **fields)


def write_rows(path, rows, separator=" "):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), "utf-8")
    return path
