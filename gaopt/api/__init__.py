"""The Python face: options in, results out."""
