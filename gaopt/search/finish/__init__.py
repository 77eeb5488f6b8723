"""From the fits of a search to the candidates that make up its model."""
