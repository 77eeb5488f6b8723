"""From a file's bytes to its text."""

import codecs
import gzip
import re
import zlib
from pathlib import Path

from gaopt.errors import GaoptError

MAX_BYTES = 2**30
# UTF-32 comes first, because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook. Save it as xlsx or CSV",
    b"PK\x03\x04": "a zip archive. Unpack it first",
    b"\xfd7zXZ\x00": "an xz archive. Unpack it first",
    b"%PDF-": "a PDF document, not a table",
    b"PAR1\x15": "a Parquet file. Save it as CSV",
}
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_UTF8_LETTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]")


def read_text(path: Path, encoding: str | None = None) -> str:
    """Return a file's text, unpacked and decoded, with every line end as a line feed."""
    return decode(read_bytes(path), path, encoding)[0]


def read_bytes(path: Path) -> bytes:
    """Return a file's content, unpacked if it is gzip, whatever its name."""
    too_big = GaoptError(f"{path} holds more than the limit of {MAX_BYTES:,} bytes.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise too_big
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            blocks, size = [], 0
            while block := stream.read(2**22):
                blocks.append(block)
                size += len(block)
                if size > MAX_BYTES:
                    raise too_big
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GaoptError(f"{path} is a damaged gzip file: {error}.") from error
    except OSError as error:
        raise GaoptError(f"{path} cannot be read: {error.strerror}.") from error
    return b"".join(blocks)


def decode(content: bytes, path: Path, encoding: str | None = None) -> tuple[str, str]:
    """Return the text and the name of its encoding."""
    for start, kind in _OTHER_KINDS.items():
        if content.startswith(start):
            raise GaoptError(f"{path} is {kind}.")
    marked = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    encoding = marked or encoding or _guess_encoding(content, path)
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise GaoptError(f"{path}: --encoding {encoding} is no known text encoding.") from error
    except UnicodeError as error:
        before = content[: getattr(error, "start", 0)]
        line = before.count(b"\n") + 1
        raise GaoptError(
            f"{path}, line {line}: this is not {encoding} text. The file is binary or damaged, "
            "or needs another --encoding."
        ) from error
    # Joined files have a byte-order mark at each seam, and DOS ends a file with Ctrl-Z.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise GaoptError(
            f"{path}, line {line}: the control character {control[0]!r} is binary data, not text."
        )
    return text, encoding


def _guess_encoding(content: bytes, path: Path) -> str:
    start = content[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) / 16, 8 * min(even, odd), 2):
        return "UTF-16-BE" if even > odd else "UTF-16-LE"
    try:
        content.decode()
    except UnicodeDecodeError as error:
        if b"\0" not in start and _UTF8_LETTER.search(content):
            line = content.count(b"\n", 0, error.start) + 1
            raise GaoptError(
                f"{path}, line {line}: this is not UTF-8, though other parts seem to be. The file "
                "is binary or mixes encodings. Save it as UTF-8, or give --encoding."
            ) from error
        return "Windows-1252"
    return "UTF-8"
