"""Cutting a text into words, in any script."""

import re
import unicodedata
from functools import cache

LETTERS = re.compile(r"\w+")
# Scripts that put no spaces between words.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
    "\u1950-\u19df\u1a20-\u1aaf\u1b00-\u1b7f\ua980-\ua9df"  # Tai, Balinese and Javanese
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\ua000-\ua48f"  # Kana and Yi
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
_JOINERS = "\u200c\u200d"  # They shape letters within a word, as in Persian and Sinhala.
_END_OF_ALPHABETS = 0x20000


def words_of(text: str) -> list[str]:
    """In lower case. In a script without spaces, each letter with its marks counts as a word."""
    if text.isascii():
        return LETTERS.findall(text.lower())
    return _word().findall(unicodedata.normalize("NFKC", text).casefold())


@cache
def _word() -> re.Pattern[str]:
    """To `re`, vowel signs and accents are no part of a word, and it has no class for them."""
    characters = map(chr, range(_END_OF_ALPHABETS))
    marks = "".join(each for each in characters if unicodedata.category(each).startswith("M"))
    letter = rf"[^\W{_UNSPACED}]"
    return re.compile(rf"{letter}+(?:[{marks}{_JOINERS}]+{letter}*)*|\w[{marks}]*")
