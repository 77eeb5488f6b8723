"""Small made-up corpora."""

from random import Random

# Each word's tag, head and relation. The last pattern has crossing arcs.
PATTERNS = (
    "D:2:det N:3:nsubj V:0:root",
    "D:3:det A:3:amod N:4:nsubj V:0:root",
    "N:2:nsubj V:0:root D:4:det N:2:obj",
    "N:2:nsubj V:0:root D:4:det N:2:obj P:6:case N:4:nmod:of",
    "N:2:nsubj V:0:root D:4:det N:2:obj P:6:case N:2:obl",
    "D:2:det N:3:nsubj V:0:root P:5:case N:2:nmod:of",
)
ENDINGS = {"N": ["ion", "ment", "s"], "V": ["ed", "ing", "s"], "A": ["al", "ern", "s"]}


def treebank(count, seed=0):
    """Nothing tells `nmod:of` from `obl`, and `-s` fits three tags, so no model is perfect."""
    rng = Random(seed)

    def word(tag):
        if tag in "DP":
            return rng.choice(["the", "a"] if tag == "D" else ["of", "in"])
        return "".join(rng.choices("bdkmo", k=rng.randint(1, 3))) + rng.choice(ENDINGS[tag])

    def sentence(pattern):
        tags, heads, relations = zip(*(one.split(":", 2) for one in pattern.split()), strict=True)
        return {
            "word": list(map(word, tags)),
            "upos": list(tags),
            "head": list(map(int, heads)),
            "deprel": list(relations),
        }

    return list(map(sentence, rng.choices(PATTERNS, k=count)))


def tagged(count, seed=0):
    return [{"word": one["word"], "tag": one["upos"]} for one in treebank(count, seed)]


def random_tree(length, rng):
    order, heads = rng.sample(range(1, length + 1), length), [0] * length
    for place, word in enumerate(order[1:], 1):
        heads[word - 1] = rng.choice(order[:place])
    return heads


def is_tree(heads):
    reached = {0}
    for _ in heads:
        reached |= {word for word, head in enumerate(heads, 1) if head in reached}
        if len(reached) > len(heads):
            break
    return heads.count(0) == 1 and len(reached) == len(heads) + 1


def is_projective(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


def write_conllu(path, sentences):
    def lines(one):
        columns = zip(one["word"], one["upos"], one["head"], one["deprel"], strict=True)
        for number, (word, tag, head, relation) in enumerate(columns, 1):
            yield f"{number}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"

    path.write_text("".join("".join(lines(one)) + "\n" for one in sentences), "utf-8")
    return path
