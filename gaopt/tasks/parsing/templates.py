"""The parser's own templates: mostly Zhang and Nivre's (2011), and some for rich morphology."""

# The first paragraph makes a good small parser. Its most useful templates come first.
TEMPLATES = """
s0.upos+b0.upos+b0.left.lower s0.upos+b0.lefts+b0.upos s0.suffix2+s0.upos+b0.upos
s0.upos+b0.upos+b1.upos b0.left.upos s0.lefts+s0.upos s0.rights+s0.upos b0.lower
s0.upos+b0.suffix2+b0.upos s0.Case+b0.Case+s0.upos+b0.upos s0.xpos+b0.left.xpos+b0.xpos
b0.upos+b1.upos+b2.upos s0.upos+s0.next.upos+b0.upos b0.left.lower s0.prefix4 b1.lower
s0.upos+b0.upos+b0.feats s0.suffix4 b0.left.deprel s0.upos+s0.left.deprel+b0.upos
s0.left.xpos+s0.xpos s0.lemma+b0.upos s0.distance+s0.lower s2.upos+s1.upos+s0.upos
b1.upos+b2.upos+b3.upos s0.deprel+s0.upos+b0.upos s0.left.lower b0.prefix4
s0.upos+b0.prev.lower+b0.upos s0.xpos+b0.xpos

s0.upos b0.upos b1.upos s1.upos b2.upos s0.lower s1.lower s0.deprel s0.left.deprel s0.right.deprel
s0.left2.deprel s0.right2.deprel b0.left2.deprel s0.head.deprel s0.left.upos s0.right.upos b0.lemma
s0.feats b0.feats b1.feats b0.xpos b1.xpos b0.suffix2 b0.suffix4 b0.left2.upos

s0.upos+b0.upos s0.lower+b0.lower s0.lemma+b0.lemma s0.lower+s0.upos+b0.upos
s0.upos+b0.lower+b0.upos s0.upos+b0.lemma s0.upos+s0.feats+b0.upos s0.feats+b0.feats
s0.suffix3+b0.upos s0.upos+b0.suffix3 s0.suffix2+b0.suffix2 b0.upos+b1.upos b0.upos+b1.lower
s1.upos+s0.upos s1.upos+s0.upos+b0.upos s1.xpos+s0.xpos+b0.xpos s1.upos+s0.lower
s1.Case+s0.Case+s1.upos+s0.upos s0.upos+s0.right.deprel+b0.upos s0.upos+b0.upos+b0.left.deprel
s0.upos+s0.left.lower+b0.upos s0.distance+s0.upos+b0.upos s0.distance+b0.lower
s1.distance+s1.upos+s0.upos b0.nleft+b0.upos b0.lefts+b0.upos s1.upos+s0.lefts+s0.upos
s1.rights+s1.upos+s0.upos s0.lefts+b0.lefts s0.prev.upos+s0.upos+b0.upos
s0.upos+b0.prev.upos+b0.upos s0.next.lower+s0.upos b0.prev.lower+b0.upos s0.upos+s0.lefts+b0.upos
s0.Number+b0.Number+s0.Gender+b0.Gender s0.VerbForm+b0.VerbForm+s0.upos+b0.upos
s0.upos+b0.upos+b1.upos+b2.upos s0.prev.lower+s0.upos b0.xpos+b1.xpos b0.left.xpos+b0.xpos
"""
LEXICON_TEMPLATES = "s0.{0} b0.{0} b1.{0} s0.{0}+b0.{0} s0.{0}+b0.upos s0.upos+b0.{0}"
