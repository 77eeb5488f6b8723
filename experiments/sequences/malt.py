"""MaltParser 1.9: its default, and a richer feature model with pseudo-projective parsing."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.sequences.clock import timed
from experiments.sequences.corpora import Corpus, Sentence, as_text, las, read_text, sentences

DEFAULT_TEMPLATES = Path(__file__).with_name("malt_templates.txt")
# The richer model adds these to the default's. They and its options were chosen on the dev files.
MORE_TEMPLATES = """
    s0.lemma b0.lemma b1.lemma s0.xpos b0.xpos b1.xpos s1.xpos s0.xpos+b0.xpos
    s0.feats b0.feats b1.feats s1.feats s1.word b0.left.word s0.right.word s0.left.word
    s0.head.upos s0.left.upos s0.right.upos b0.left.upos s0.next.upos s0.previous.upos
    b0.previous.upos s0.word+b0.upos s0.upos+b0.word s0.lemma+b0.lemma b0.word+b1.upos
    s0.upos+b0.upos+b0.left.deprel s0.upos+b0.upos+s0.right.deprel s0.upos+b0.upos+s0.left.deprel
    s0.upos+b0.upos+s0.deprel s0.upos+b0.left.word s0.feats+b0.upos s0.upos+b0.feats
"""
RICHER_OPTIONS = ["-pp", "head", "-lo", "-s_4_-c_0.03"]

PLACES = {"s": "Stack", "b": "Input"}
STEPS = {"head": "head", "left": "ldep", "right": "rdep", "previous": "pred", "next": "succ"}
COLUMNS = {"word": "FORM", "lemma": "LEMMA", "upos": "UPOSTAG", "xpos": "XPOSTAG", "feats": "FEATS"}
HEAD, DEPREL = 6, 7


def run(jar: Path, treebank: Corpus, richer: bool) -> dict[str, float]:
    """LAS on the test file. The training time includes Java's start, and reading and writing."""
    with TemporaryDirectory() as name:
        folder = Path(name)

        def malt(*options: str) -> None:
            command = ["java", "-jar", Path(jar).resolve(), "-c", "model", "-if", "conllu"]
            subprocess.run([*command, "-v", "error", *options], cwd=folder, check=True)

        unparsed = [[[*word[:HEAD], *"____"] for word in words] for words in trees(treebank.test)]
        (folder / "train").write_text(as_text(trees(treebank.train)), "utf-8")
        (folder / "test").write_text(as_text(unparsed), "utf-8")
        (folder / "richer.xml").write_text(richer_model(), "utf-8")
        options = ["-F", "richer.xml", *RICHER_OPTIONS] if richer else []
        with timed() as times:
            malt("-m", "learn", "-i", "train", "-grl", "root", *options)
        malt("-m", "parse", "-i", "test", "-o", "parsed")
        parsed = sentences(read_text(folder / "parsed"))
    # The scorer aligns by the text, so it needs the lines of multiword tokens back.
    words = (word for sentence in parsed for word in with_one_root(sentence))
    output = [
        [next(words) if token[0].isdigit() else token for token in sentence]
        for sentence in sentences(read_text(treebank.test))
    ]
    return {"las": las(treebank.test, as_text(output)), **times}


def trees(path: Path) -> list[Sentence]:
    """Without multiword tokens and empty nodes."""
    return [[row for row in rows if row[0].isdigit()] for rows in sentences(read_text(path))]


def with_one_root(words: Sentence) -> Sentence:
    """The root with the most dependents heads the others, as the scorer takes only one."""
    heads = [word[HEAD] for word in words]
    roots = [word for word in words if word[HEAD] == "0"]
    root = max(roots, key=lambda word: heads.count(word[0]))
    for word in roots:
        if word is not root:
            word[HEAD], word[DEPREL] = root[0], "punct" if word[3] == "PUNCT" else "parataxis"
    return words


def richer_model() -> str:
    lines = DEFAULT_TEMPLATES.read_text("utf-8").splitlines()
    templates = [line for line in lines if not line.startswith("#")] + MORE_TEMPLATES.split()
    features = "\n".join(f"<feature>{feature(template)}</feature>" for template in templates)
    return f'<featuremodels><featuremodel name="richer">{features}</featuremodel></featuremodels>'


def feature(template: str) -> str:
    """A template in MaltParser's notation. FEATS on its own is split into its pairs."""
    atoms = [atom(text) for text in template.split("+")]
    if len(atoms) > 1:
        return f"{ {2: 'Merge', 3: 'Merge3'}[len(atoms)] }({', '.join(atoms)})"
    return rf"Split({atoms[0]},\|)" if template.endswith(".feats") else atoms[0]


def atom(text: str) -> str:
    (place, depth), *steps, attribute = text.split(".")
    address = f"{PLACES[place]}[{depth}]"
    for step in steps:
        address = f"{STEPS[step]}({address})"
    if attribute == "deprel":
        return f"OutputColumn(DEPREL, {address})"
    return f"InputColumn({COLUMNS[attribute]}, {address})"
