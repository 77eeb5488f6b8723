"""Cohen's RIPPER rule learner.

`classifier` and `fold` are two faces over `training`, which encodes rows as the arrays of `layout`
for the compiled code in the `*_kernels` modules, and returns the `RuleList` of `rules`.
"""
