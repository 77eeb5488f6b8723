"""Installed fonts for the scripts that matplotlib's own font lacks, such as Chinese."""

import warnings

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path


def add_fallback_fonts(figure: Figure) -> None:
    """Give its texts installed fonts for the characters that the default one lacks."""
    texts = figure.findobj(Text)
    missing = {ord(character) for text in texts for character in text.get_text()}
    missing -= {ord("\n"), *_characters(font_manager.findfont(font_manager.FontProperties()))}
    families = []
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.fname):
        # Last Resort has a placeholder for every character.
        is_plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
        if missing and is_plain and (found := missing & _characters(font.fname)):
            families.append(font.name)
            missing -= found
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *families])


def text_width(text: str, size: float) -> float:
    """In points. A character that needs a fallback font counts as the box that stands for it."""
    font = font_manager.FontProperties(size=size)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def _characters(path: str) -> set[int]:
    try:
        return set(font_manager.get_font(path).get_charmap())
    except (OSError, RuntimeError):  # matplotlib's list outlives a font that was removed.
        return set()
