"""Readers of corpora tagged with parts of speech: word/TAG text, CoNLL-U, MASC and Brown."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gaopt.datasets.formats.text import decode, is_uncertain, read_bytes
from gaopt.datasets.sentences import conll
from gaopt.errors import GaoptError, unknown

Sentence = tuple[tuple[str, str], ...]  # Pairs of word and tag.

FORMATS = ("text", "conllu", "masc", "brown")
MASC_INDEX = "categories.txt"
BROWN_INDEX = "cats.txt"
# Headers, addresses and markup make up much of these.
MASC_GENRES_LEFT_OUT = ("email", "spam", "twitter")
# Marks for a title, headline, citation or foreign word, which say nothing of the word class.
_BROWN_MARKS = re.compile(r"^fw-|-(tl|hl|nc)\b")
_NOT_A_DOCUMENT = re.compile(r"(readme|licen[cs]e|notice|copying)(\.\w+)?", re.IGNORECASE)


class Document(NamedTuple):
    name: str
    sentences: list[Sentence]
    genre: str = ""

    @property
    def n_tokens(self) -> int:
        return sum(map(len, self.sentences))


def guess_format(path: Path) -> str:
    if (path / MASC_INDEX).is_file() and (path / "written").is_dir():
        return "masc"
    if (path / BROWN_INDEX).is_file() and (path / "ca01").is_file():
        return "brown"
    return "conllu" if any(file.suffix == ".conllu" for _, file in _files(path)) else "text"


def read_tagged(
    path: Path, file_format: str, separator: str = "/", xpos: bool = False
) -> list[Document]:
    """Return the documents of a file or folder.

    `separator` stands between word and tag in the text format. With `xpos`, CoNLL-U gives its
    language-specific tags instead of the universal ones.
    """
    if file_format == "text":
        documents = [_read_text(name, file, separator) for name, file in _files(path)]
    elif file_format == "conllu":
        files = _files(path)
        files = [(name, file) for name, file in files if file.suffix == ".conllu"] or files
        documents = [each for name, file in files for each in _read_conllu(name, file, xpos)]
    elif file_format == "masc":
        documents = list(_read_masc(path))
    elif file_format == "brown":
        documents = list(_read_brown(path))
    else:
        raise unknown("corpus format", file_format, FORMATS)
    if not any(document.sentences for document in documents):
        raise GaoptError(f"{path} holds no tagged sentences.")
    return documents


def _files(path: Path) -> list[tuple[str, Path]]:
    """Each file with a name that does not depend on where the corpus lies, since it is hashed."""
    if not path.is_dir():
        return [(path.name, path)]
    named = ((file.relative_to(path).as_posix(), file) for file in path.rglob("*"))
    return sorted(
        (name, file)
        for name, file in named
        if file.is_file() and "/." not in f"/{name}" and not _NOT_A_DOCUMENT.fullmatch(file.name)
    )


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    text, encoding = decode(read_bytes(path), path)
    if is_uncertain(text, encoding):  # A guess, and no option here corrects it.
        raise GaoptError(f"{path} is not UTF-8 text. Convert it.")
    return enumerate(text.removesuffix("\n").split("\n"), 1)


def _split_tokens(line: str, separator: str) -> Sentence:
    # The last separator counts, so a word such as 1/2 may hold one too.
    return tuple(token.rpartition(separator)[::2] for token in line.split())


def _read_text(name: str, path: Path, separator: str) -> Document:
    sentences = []
    for number, line in _lines(path):
        sentence = _split_tokens(line, separator)
        for token, (word, tag) in zip(line.split(), sentence, strict=True):
            if not word or not tag:
                raise GaoptError(
                    f"{path}, line {number}: {token[:40]!r} is not of the form "
                    f"word{separator}TAG. Check --separator and --format."
                )
        if sentence:
            sentences.append(sentence)
    return Document(name, sentences)


def _read_conllu(name: str, path: Path, xpos: bool) -> list[Document]:
    documents: list[list[list[tuple[str, str]]]] = [[[]]]
    lines = list(_lines(path))
    declared = conll.declared_fields(line for _, line in lines)
    for number, line in lines:
        if declared and line.count("\t") + 1 == len(declared) and not line.startswith("#"):
            line = "\t".join(conll.standard_cells(line, declared)[: conll.WIDTH])
        if line.startswith("# newdoc"):
            documents.append([[]])
        elif not line.strip():
            documents[-1].append([])
        elif not line.startswith("#") and (token := _conllu_token(line, xpos, path, number)):
            documents[-1][-1].append(token)
    return [
        Document(f"{name}#{index}", [tuple(tokens) for tokens in sentences if tokens])
        for index, sentences in enumerate(documents)
        if any(sentences)
    ]


def _conllu_token(line: str, xpos: bool, path: Path, number: int) -> tuple[str, str] | None:
    """None for a range (1-2), whose words follow it, and for an empty node (1.1)."""
    fields = line.split("\t")
    where = f"{path}, line {number}"
    if len(fields) != conll.WIDTH:
        raise GaoptError(
            f"{where}: {len(fields)} tab-separated fields, where CoNLL-U has {conll.WIDTH}."
        )
    if conll.NOT_A_WORD.match(line):
        return None
    if not fields[conll.ID].isdecimal():
        raise GaoptError(f"{where}: {fields[conll.ID][:40]!r} is not a word number.")
    word, tag = fields[conll.FORM], fields[conll.XPOS if xpos else conll.UPOS]
    if not word:
        raise GaoptError(f"{where}: the word is empty.")
    if tag in ("", "_"):
        column, advice = ("XPOS", "without") if xpos else ("UPOS", "with")
        raise GaoptError(f"{where}: {word!r} has no {column} tag. Try {advice} --xpos.")
    return word, tag


def _genres(folder: Path, index_name: str) -> list[tuple[str, str]]:
    """Name and genre of each document that the corpus's index lists, by name."""
    index = folder / index_name
    if not index.is_file():
        raise GaoptError(f"{folder} is not a folder with a {index_name}. Check --format.")
    genres = {}
    for number, line in _lines(index):
        if not line.strip():
            continue
        name, _, genre = line.strip().rpartition(" ")
        if not name:
            raise GaoptError(f"{index}, line {number}: expected a file name and a genre.")
        if not (folder / name).is_file():
            raise GaoptError(f"{index}, line {number}: there is no file {name!r}.")
        genres[name] = genre
    return sorted(genres.items())


def _read_masc(folder: Path) -> Iterator[Document]:
    for name, genre in _genres(folder, MASC_INDEX):
        if genre not in MASC_GENRES_LEFT_OUT:
            # MASC has a few dozen malformed tokens, so they cost a sentence and not the build.
            lines = (line for _, line in _lines(folder / name) if "@" not in line)
            sentences = (_split_tokens(line, "_") for line in lines)
            yield Document(name, [s for s in sentences if s and all(map(all, s))], genre)


def _read_brown(folder: Path) -> Iterator[Document]:
    for name, _ in _genres(folder, BROWN_INDEX):
        sentences = [
            tuple((word, _BROWN_MARKS.sub("", tag) or tag) for word, tag in sentence)
            for sentence in _read_text(name, folder / name, "/").sentences
        ]
        yield Document(name, sentences, name[1:2])  # Brown's own genre code: ca01 is in A.
