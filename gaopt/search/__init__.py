"""The search loop, its cache and its workers. Nothing here sees data."""
