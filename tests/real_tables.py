"""A table such as a data scientist has: dates, text, categories, booleans and holes."""

import numpy as np
import pandas as pd


def orders(count=120, seed=0):
    """The price rises at weekends, with the word `urgent`, with the size, and in the north."""
    rng = np.random.default_rng(seed)
    when = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 20_000, count), unit="h")
    words = ["urgent", "please", "box", "of", "naïve", "thanks"]
    table = pd.DataFrame(
        {
            "when": when,
            "note": [" ".join(rng.choice(words, 3)) for _ in range(count)],
            "region": pd.Categorical(rng.choice(["north", "south", "east, far"], count)),
            "size": rng.normal(size=count).round(2),
            "items": pd.array(rng.integers(1, 9, count), dtype="Int64"),
            "member": rng.random(count) < 0.5,
        }
    )
    price = 8 * (when.day_of_week >= 5) + 6 * table.note.str.contains("urgent") + 2 * table["size"]
    table["price"] = (price + 3 * (table.region == "north") + rng.normal(size=count)).round(2)
    for column in ["when", "note", "region", "size", "items"]:
        table.loc[rng.random(count) < 0.05, column] = None
    return table


def graded(count=120, seed=0, grades=("low", "mid", "top")):
    table = orders(count, seed)
    return table.assign(grade=pd.qcut(table.pop("price"), len(grades), grades).astype(str))
