"""Tables of rows: file readers and the bundled sets."""
