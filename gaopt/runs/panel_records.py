"""The shapes of what a comparison stores about the features that its methods chose."""

from typing import TypedDict


class PanelFindings(TypedDict, total=False):
    """Beside one data set's other findings."""
