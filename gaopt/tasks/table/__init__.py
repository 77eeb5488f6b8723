"""Learning from a table with one label a row."""
