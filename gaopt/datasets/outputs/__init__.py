"""Systems' output files, read and lined up with the gold standard."""
