"""Learning a dependency tree for each sentence."""
