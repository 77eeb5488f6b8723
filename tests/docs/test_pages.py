"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs import stand_ins
from tests.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TESTED_ELSEWHERE = {"extending.md", "shap-and-mapie.md"}


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=name_of)


def in_bash(line):
    script = f'gaopt() {{ "{sys.executable}" -m gaopt "$@"; }}\nset -o pipefail\n{line}'
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(["bash", "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (line, done.stderr)


def keep_first_sentences(path):
    sentences = path.read_text("utf-8").strip().split("\n\n")
    path.write_text("\n\n".join(sentences[:100]) + "\n\n", "utf-8")


def run_line(line, gaopt):
    """For speed, searches and treebanks are cut short, and plain commands run in this process."""
    command, *words = shlex.split(line, comments=True)
    if command != "gaopt" or {"|", ">"} & set(words):
        in_bash(line)
        return
    if words[0] == "evolve":
        words += ["--budget", "4", "--jobs", "1", *(["--time", "3"] if "--time" in words else [])]
    done = gaopt("", *words)
    assert done.code == 0, (line, done.err)
    if words[0] == "datasets":
        for name in words:
            if name.endswith(".conllu"):
                keep_first_sentences(Path(name))


EXAMPLES = [
    page for page in PAGES if blocks(page, "(?:sh|python)") and page.name not in TESTED_ELSEWHERE
]


@pytest.mark.parametrize("page", EXAMPLES, ids=name_of)
def test_examples_run_in_their_order(page, gaopt):
    text = page.read_text("utf-8")
    names = stand_ins.provide(text)
    for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.S | re.M):
        if language == "python":
            exec(code.replace("time=60", "time=2"), names)
        else:
            for line in code.replace("\\\n", "").splitlines():
                run_line(line, gaopt)


@pages_with("toml")
def test_config_examples(page, gaopt):
    for block in blocks(page, "toml"):
        Path("example.toml").write_text(block)
        assert gaopt("evolve --config example.toml --jobs 1 --json").json["failed_fits"] == 0


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#:]+)(?:#([^)]+))?\)", page.read_text("utf-8")):
        linked = page.parent / target
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
