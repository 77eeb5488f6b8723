"""Templates as text, such as `suffix3[0]+tag[-1]` and `s0.left.upos+b0.word`, and as arrays."""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from learners.structured import layout
from learners.structured.layout import FIRST_COLUMN, MOST_ATOMS, Templates

HISTORY = ("tag[-1]", "tag[-2]")
STEPS = {
    "head": layout.HEAD,
    "left": layout.LEFT,
    "left2": layout.LEFT2,
    "right": layout.RIGHT,
    "right2": layout.RIGHT2,
    "prev": layout.PREVIOUS,
    "next": layout.NEXT,
}
TREE_ATTRIBUTES = {
    "deprel": layout.DEPREL,
    "nleft": layout.NLEFT,
    "nright": layout.NRIGHT,
    "lefts": layout.LEFTS,
    "rights": layout.RIGHTS,
    "distance": layout.DISTANCE,
}


class Atom(NamedTuple):
    place: tuple[str, ...]  # A tagger's offset; or a parser's `s0` and the steps from there.
    attribute: str


def atoms_of(template: str) -> list[str]:
    if len(atoms := template.split("+")) > MOST_ATOMS:
        raise ValueError(f"A template joins at most {MOST_ATOMS} atoms.")
    return atoms


def tagger_atom(text: str) -> Atom:
    if not (parts := re.fullmatch(r"(\w+)\[(0|-?[1-9][0-9]?)\]", text)):
        raise ValueError(f"{text!r} is not an attribute with an offset, such as word[-1].")
    if parts[1] == "tag" and text not in HISTORY:
        raise ValueError(f"Of the tags, a tagger knows only {' and '.join(HISTORY)}, not {text}.")
    return Atom((parts[2],), parts[1])


def parser_atom(text: str) -> Atom:
    if not (parts := re.fullmatch(rf"([sb][0-9](?:\.(?:{'|'.join(STEPS)}))*)\.(\w+)", text)):
        raise ValueError(
            f"{text!r} is not a place with an attribute, such as s0.upos or b0.left.word. The "
            f"steps between the two are {', '.join(STEPS)}."
        )
    return Atom(tuple(parts[1].split(".")), parts[2])


def compile_for_tagger(templates: Sequence[str]) -> tuple[Templates, list[str]]:
    """The arrays, and the attributes that their columns stand for."""
    static = [text for text in templates if not set(HISTORY) & set(text.split("+"))]
    ordered = [*static, *(text for text in templates if text not in static)]
    names = _atom_names(ordered, first=HISTORY)
    atoms = [tagger_atom(name) for name in names]
    columns = list(dict.fromkeys(atom.attribute for atom in atoms[len(HISTORY) :]))
    code_of = {name: FIRST_COLUMN + i for i, name in enumerate(columns)} | {"tag": 0}
    places = [(int(atom.place[0]), 0) for atom in atoms]
    rows = [(place, code_of[atom.attribute]) for place, atom in enumerate(atoms)]
    return _compile(ordered, names, places, rows, len(static)), columns


def compile_for_graphs(templates: Sequence[str]) -> tuple[Templates, list[str]]:
    """As for any parser, but those that can be read before there is a tree come first."""
    static = [text for text in templates if not any(map(_reads_tree, atoms_of(text)))]
    compiled, columns = compile_for_parser([*static, *(t for t in templates if t not in static)])
    return compiled._replace(n_static=len(static) + 1), columns


def _reads_tree(text: str) -> bool:
    (_, *steps), attribute = parser_atom(text)
    return attribute in TREE_ATTRIBUTES.keys() - {"distance"} or bool({*steps} - {"prev", "next"})


def compile_for_parser(templates: Sequence[str]) -> tuple[Templates, list[str]]:
    names = _atom_names(templates)
    atoms = [parser_atom(name) for name in names]
    columns = list(dict.fromkeys(a.attribute for a in atoms if a.attribute not in TREE_ATTRIBUTES))
    code_of = {name: FIRST_COLUMN + i for i, name in enumerate(columns)} | TREE_ATTRIBUTES
    paths = sorted({atom.place[: end + 1] for atom in atoms for end in range(len(atom.place))})
    places = [
        (paths.index(path[:-1]), STEPS[path[-1]])
        if len(path) > 1
        else (int(path[0][1]), layout.STACK if path[0][0] == "s" else layout.BUFFER)
        for path in paths
    ]
    rows = [(paths.index(atom.place), code_of[atom.attribute]) for atom in atoms]
    return _compile(templates, names, places, rows, len(templates)), columns


def _atom_names(templates: Sequence[str], first: Sequence[str] = ()) -> list[str]:
    return list(dict.fromkeys([*first, *(atom for text in templates for atom in text.split("+"))]))


def _compile(
    templates: Sequence[str],
    atom_names: list[str],
    places: list[tuple[int, int]],
    atoms: list[tuple[int, int]],
    n_static: int,
) -> Templates:
    """A template of no atoms comes first. It learns how common each class is."""
    members = [[], *([atom_names.index(atom) for atom in atoms_of(text)] for text in templates)]
    seeds = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in ["", *templates])
    return Templates(
        np.array(places, dtype=np.int64).reshape(-1, 2),
        np.array(atoms, dtype=np.int64).reshape(-1, 2),
        np.array([own + [len(atoms)] * (MOST_ATOMS - len(own)) for own in members], np.uint64),
        np.array([int.from_bytes(seed, "little") for seed in seeds], dtype=np.uint64),
        n_static + 1,
    )
