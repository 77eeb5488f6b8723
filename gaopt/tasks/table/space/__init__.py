"""What a search of a table may vary."""
