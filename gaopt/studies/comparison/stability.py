"""How far the searches of one method agree on the features."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from gaopt.runs.panel_records import Agreement
from gaopt.runs.records import FoldWinner
from gaopt.space.features import Columns


@dataclass(frozen=True)
class Menu:
    """The features of a data set, and the `units` of them that a search may take or leave."""

    names: Sequence[str]
    units: Sequence[Columns]

    def agreement(self, winners: Sequence[FoldWinner]) -> Agreement:
        """Nogueira, Sechidis and Brown's (2018) index, and the features that most searches chose.

        Forced features are no choice and linked ones are one, so they do not raise the index.
        """
        subsets = [{number - 1 for number in winner["features"]} for winner in winners]
        counts = Counter(column for subset in subsets for column in sorted(subset))
        found: Agreement = {
            "index": None,
            "searches": len(subsets),
            "agreed": {self.names[c]: n for c, n in counts.most_common() if 2 * n > len(subsets)},
        }
        shares = self._shares(subsets)
        if len(subsets) < 2:
            found["undefined"] = "there was only one search"
        elif shares.min() == 1:
            found["undefined"] = "every search kept all features"
        elif shares.max() == 0:
            found["undefined"] = "every search kept only the forced features"
        else:
            variance = (shares * (1 - shares)).mean() * len(subsets) / (len(subsets) - 1)
            found["index"] = float(1 - variance / (shares.mean() * (1 - shares.mean())))
        return found

    def _shares(self, subsets: Sequence[Collection[int]]) -> np.ndarray:
        return np.mean([[unit[0] in subset for unit in self.units] for subset in subsets], axis=0)
