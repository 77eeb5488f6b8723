"""Learning all the columns of a treebank from bare words, or from plain text."""
