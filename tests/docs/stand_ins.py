"""The files and variables that the manual's examples take to be the reader's own."""

from pathlib import Path

import numpy as np
import pandas as pd

NOUNS, NAMES = ("cat", "dog", "cow", "hen", "fox"), ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")
PAIRS = [(name, noun) for name in NAMES for noun in NOUNS]


def customers():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"calls": rng.poisson(3, 150), "plan": rng.choice(["a", "b"], 150)})
    return table.assign(left=np.where(table["calls"] + rng.normal(size=150) > 3, "yes", "no"))


def orders():
    rng = np.random.default_rng(0)
    notes = rng.choice(["a small box", "a large crate", "two small crates"], 150)
    placed = pd.date_range("2024-01-01", periods=150)
    price = 10 * (notes == "a large crate") + rng.normal(size=150)
    return pd.DataFrame({"note": notes, "placed": placed, "price": price})


def treebank():
    """Every sentence has a word that no other has."""
    return "".join(
        f"1\t{name}\t{name}\tPROPN\t_\t_\t2\tnsubj\t_\t_\n"
        "2\tfeeds\tfeed\tVERB\t_\t_\t0\troot\t_\t_\n"
        f"3\t{noun}{n}\t{noun}\t{('NOUN', 'X')[n % 2]}\t_\t_\t2\tobj\t_\t_\n\n"
        for n, (name, noun) in enumerate(PAIRS * 5)
    )


TEXTS = {
    "customers.csv": customers().to_csv(index=False),
    "new.csv": customers().drop(columns="left").head().to_csv(index=False),
    "story.txt": "Bir kedi geldi. Sonra uyudu.\n",
    "treebank.conllu": treebank(),
    "entities.txt": "".join(f"{name} B-PER\nfeeds O\n{noun} O\n\n" for name, noun in PAIRS),
    "names.txt": "\n".join(NAMES),
}


def provide(page_text):
    """Write the files that the page names into the working folder, and return the variables."""
    for name, text in TEXTS.items():
        if name in page_text:
            Path(name).write_text(text, "utf-8")
    if "orders.parquet" in page_text:
        orders().to_parquet("orders.parquet")
    return {"X": customers().drop(columns="left"), "y": customers()["left"]}
