"""Dates that are not written the ISO way, and the `strptime` patterns that read them."""

import re
from collections.abc import Iterable
from datetime import datetime, time

# Any of these may be followed by a time of day.
USUAL_PATTERNS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d"),
    *("%d.%m.%Y", "%m.%d.%Y", "%Y.%m.%d"),
    *("%d-%m-%Y", "%m-%d-%Y", "%Y-%m-%d"),
    *("%d/%m/%y", "%m/%d/%y", "%y/%m/%d"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y"),
)
_DAY_AND_TIME = re.compile(r"(.+?)(?:T|,? +)([0-9]{1,2})(:[0-9].*?) ?([AP]M)?", re.IGNORECASE)
_FAR_AHEAD = 2040  # Two digits stand for the years 1969 to 2068.
_EXAMPLE = datetime.fromisoformat("2001-02-03 04:05:06+00:00")


def parse_date(text: str, pattern: str) -> datetime | None:
    """None if `text` does not fit. A pattern without an hour allows a time of day after it."""
    try:
        if "%H" in pattern or "%I" in pattern or not (parts := _DAY_AND_TIME.fullmatch(text)):
            return datetime.strptime(_padded(text, pattern), pattern)
        hour = int(parts[2])
        if parts[4]:
            hour = hour % 12 + (12 if parts[4].upper() == "PM" else 0)
        clock = time.fromisoformat(f"{hour:02}{parts[3]}")
        return datetime.combine(datetime.strptime(parts[1], pattern), clock)
    except ValueError:
        return None


def century_doubt(texts: Iterable[str], pattern: str) -> str | None:
    """What to say of a year of two digits that is more likely past, as in a date of birth."""
    for text in set(texts) if "%y" in pattern else ():
        if (moment := parse_date(text, pattern)) and moment.year >= _FAR_AHEAD:
            return (
                f"has years of two digits, and those from {_FAR_AHEAD % 100} to 68 are read as "
                f"{_FAR_AHEAD} to 2068. If they lie in the past, write all four digits."
            )
    return None


def pattern_fault(pattern: str) -> str | None:
    """Why `pattern` cannot be used, if it cannot."""
    try:
        datetime.strptime(_EXAMPLE.strftime(pattern), pattern)
    except (ValueError, re.error) as error:
        return f"it is no strptime pattern ({error})"
    if "%Y" not in pattern and "%y" not in pattern:
        return "it has no year, %Y or %y"
    if "%M" in pattern and "%H" not in pattern and "%I" not in pattern:
        return "%M is the minute, and the month is %m"
    if pattern.startswith("%Y-%d-%m"):
        return "such dates cannot be told from ISO dates"
    return None


def _padded(text: str, pattern: str) -> str:
    """A date of digits alone may have been read as a number, which loses a leading zero."""
    if not (digits := text.removesuffix(".0")).isdigit():
        return text
    width = len(_EXAMPLE.strftime(pattern))
    digits = f"0{digits}" if len(digits) < width and not pattern.startswith("%Y") else digits
    if len(digits) != width:
        raise ValueError(f"{text!r} does not have {width} digits")
    return digits
