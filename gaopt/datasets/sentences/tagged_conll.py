"""A tagger's sentences, from CoNLL-U, CoNLL-U Plus or CoNLL-X."""

from collections.abc import Sequence

from gaopt.datasets.sentences import conll, naming, targets
from gaopt.datasets.sentences.conll import MISC, UPOS, WIDTH, XPOS
from gaopt.datasets.sentences.naming import SKIP
from gaopt.datasets.sentences.sentence import ABSENT, Corpus, Layout, Reading, Slot
from gaopt.datasets.sentences.treebanks import kind_of, left_out
from gaopt.datasets.sources import Report
from gaopt.errors import GaoptError


def read_tagged_conll(
    corpus: Corpus,
    columns: Sequence[str],
    target: str | None,
    like: Layout,
    labelled: bool,
    report: Report,
) -> Reading:
    """`columns` and `target` are the user's, and `like` is the training file's layout, if any."""
    must_exist = not like or target is not None
    names, target = _names_and_target(corpus, columns, target, like)
    naming.check_inputs(names, like.get("columns", ()))
    slot = targets.slot_of(target, corpus, must_exist) if target else Slot(names.index("tag"))
    if beyond := [n for n in names[corpus.width :] if n != SKIP and (labelled or n != "tag")]:
        fault = f"{corpus.width} columns, too few to hold {beyond[0]}."
        raise corpus.error(next(corpus.tokens()), fault)
    places = {name: names.index(name) for name in naming.inputs(names)}
    where = [f"{name} in {targets.describe(Slot(at), corpus)}" for name, at in places.items()]
    if labelled:
        corpus = targets.with_bare_tags(corpus, slot)
        places["tag"] = slot.place
    if labelled or slot.key:
        where.append(f"tag in {targets.describe(slot, corpus)}")
    sentences = corpus.pick(places, slot)
    report(corpus.description(f"{kind_of(corpus)} ({', '.join(where)})"))
    if labelled:
        whole = [each for each in sentences if _is_annotated(each["tag"], slot)]
        if not whole:
            gap = next(token for token in corpus.tokens() if token.cells[slot.place] == ABSENT)
            fault = f"the tag, in {targets.describe(slot, corpus)}, is missing."
            raise corpus.error(gap, f"{fault} No sentence has all its tags.")
        if len(whole) < len(sentences):
            report(left_out(corpus, len(whole), "a tag"))
        sentences = whole
    layout: dict[str, object] = {"columns": names, "conll": True}
    if target and target not in conll.TAG_COLUMNS:
        layout["target"] = target
    return sentences, layout


def _is_annotated(tags: Sequence[str], slot: Slot) -> bool:
    """Every word has a UPOS. Elsewhere, _ may be a word's proper tag."""
    if slot.place == UPOS:
        return ABSENT not in tags
    return slot.place != XPOS or set(tags) != {ABSENT}


def _names_and_target(
    corpus: Corpus, columns: Sequence[str], given: str | None, like: Layout
) -> tuple[list[str], str | None]:
    names, target = naming.inputs(like.get("columns", ["word"])), given or like.get("target")
    if columns and corpus.fields and not naming.are_conll_fields(columns):
        names, added = _in_standard_order(columns, corpus.fields)
        target = given or added or target
    elif columns:
        names = list(columns)
    elif like.get("conll"):
        names = [SKIP if given and name == "tag" else name for name in like["columns"]]
    if like.get("conll") and set(names) <= set(conll.INPUTS) and not target:
        target = "xpos" if like["columns"][XPOS] == "tag" else None
    is_placed = "tag" in names and not naming.are_conll_fields(names)
    place = names.index("tag") if is_placed else naming.target_place(target or "upos")
    if place == MISC and not target and not like:
        target = targets.only_key(corpus)
    elif place in (UPOS, XPOS) and like.get("entities") and not given:
        moved = targets.entity_target(corpus, place, bool(like.get("conll")))
        if moved and is_placed:
            names[place] = SKIP
        target = moved or target
    return naming.conll_names(names, target), target


def _in_standard_order(
    columns: Sequence[str], fields: Sequence[str]
) -> tuple[list[str], str | None]:
    """Names for CoNLL-U's own ten columns, and the added column that holds the tag, if any."""
    named = dict(zip(fields, columns, strict=False))
    added = {named.get(field, SKIP): field for field in conll.added_fields(fields)}
    if len(columns) > len(fields) or added.keys() - {SKIP, "tag"}:
        raise GaoptError(
            f"The columns {','.join(columns)} do not suit {' '.join(fields)}. Only the tag can "
            f"come from another column than CoNLL-U's own {WIDTH}."
        )
    return [named.get(field, SKIP) for field in conll.FIELDS], added.get("tag")
