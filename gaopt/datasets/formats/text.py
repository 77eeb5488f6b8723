"""From a file's bytes to its text."""

import gzip
import re
import zlib
from pathlib import Path

from gaopt.errors import GaoptError

MAX_BYTES = 2**30
_MARKED = ("UTF-8-SIG", "UTF-16", "UTF-32")  # What chardet calls text with a byte-order mark.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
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


def decode(
    content: bytes, path: Path, encoding: str | None = None, trained: str | None = None
) -> tuple[str, str]:
    """Return the text and the name of its encoding.

    `trained` is the code page of a training file. The guess is then between that and Unicode.
    """
    for start, kind in _OTHER_KINDS.items():
        if content.startswith(start):
            raise GaoptError(f"{path} is {kind}.")
    import chardet
    from chardet.registry import lookup_encoding

    candidates = [*_UNICODE, trained] if trained and lookup_encoding(trained) else None
    # Among all eras, a Windows file with few accents is often taken for one from DOS or an old Mac.
    guess = chardet.detect(
        content,
        max_bytes=MAX_BYTES,
        encoding_era=chardet.EncodingEra.ALL if candidates else chardet.EncodingEra.MODERN_WEB,
        include_encodings=candidates,
        no_match_encoding=trained if candidates else "cp1252",
        prefer_superset=True,
    )["encoding"]
    if not encoding or guess in _MARKED:
        encoding = guess or "utf-8"  # Binary content is refused below, where its line is known.
    cause = "The file is binary, or needs another --encoding"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise GaoptError(f"{path}, line {line}: {error}. {cause}.") from error
    except (LookupError, UnicodeError) as error:
        raise GaoptError(f"{path} needs another --encoding: {error}.") from error
    # Joined files have a byte-order mark at each seam, and DOS ends a file with Ctrl-Z.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise GaoptError(f"{path}, line {line}: {control[0]!r} is not text. {cause}.")
    return text, encoding


def is_uncertain(text: str, encoding: str) -> bool:
    """Return whether a guess of `encoding` may have garbled `text`. Unicode is unmistakable."""
    return not encoding.lower().startswith("utf") and not text.isascii()
