"""From a file's bytes to its text."""

import gzip
import re
import zlib
from pathlib import Path

from gaopt.errors import GaoptError

MAX_BYTES = 2**30
_USUAL = ["utf_8", "utf_16", "utf_32", "cp1252"]
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook. Save it as xlsx or CSV",
    b"PK\x03\x04": "a zip archive. Unpack it first",
    b"\xfd7zXZ\x00": "an xz archive. Unpack it first",
    b"%PDF-": "a PDF document, not a table",
    b"PAR1\x15": "a Parquet file, not text",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")


def read_text(path: Path, encoding: str | None = None) -> str:
    """Return a file's text, unpacked and decoded, with every line end as a line feed."""
    return decode(read_bytes(path), path, encoding)[0]


def read_bytes(path: Path) -> bytes:
    """Return a file's content, unpacked if it is gzip, whatever its name."""
    content = bytearray()
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            while block := stream.read(2**22):
                content += block
                if max(len(content), path.stat().st_size) > MAX_BYTES:
                    raise GaoptError(f"{path} holds more than the limit of {MAX_BYTES:,} bytes.")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GaoptError(f"{path} is a damaged gzip file: {error}.") from error
    except OSError as error:
        raise GaoptError(f"{path} cannot be read: {error.strerror}.") from error
    return bytes(content)


def decode(content: bytes, path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return the text and the name of its encoding."""
    for start, kind in _OTHER_KINDS.items():
        if content.startswith(start):
            raise GaoptError(f"{path} is {kind}.")
    from charset_normalizer import from_bytes

    # A table is no prose: judged by its looks, good UTF-8 can lose. So next to none is sampled.
    guess = from_bytes(
        content, steps=1, chunk_size=1, threshold=1e9, cp_isolation=_possible(content)
    ).best()
    if guess is not None and (guess.bom or not encoding):
        encoding = guess.encoding
    try:
        text = content.decode(encoding := encoding or "utf_8")
    except (LookupError, UnicodeError) as error:
        raise GaoptError(f"{path} is binary, or needs another --encoding: {error}.") from error
    # Joined files have a byte-order mark at each seam, and DOS ends a file with Ctrl-Z.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        cause = "The file is binary, or needs an --encoding such as utf-16-le."
        raise GaoptError(f"{path}, line {line}: {control[0]!r} is not text. {cause}")
    return text, encoding


def _possible(content: bytes) -> list[str]:
    """Any bytes pass for unmarked UTF-16, so it is in the running only where its zeros show."""
    even, odd = (content[start:4096:2].count(0) for start in (0, 1))
    is_wide = max(even, odd) > max(len(content[:4096]) / 16, 8 * min(even, odd), 2)
    return ["utf_16", "utf_16_be" if even > odd else "utf_16_le"] if is_wide else _USUAL
