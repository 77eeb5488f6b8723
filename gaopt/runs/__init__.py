"""The run folder: journal, result and model."""
