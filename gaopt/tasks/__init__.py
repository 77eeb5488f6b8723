"""What is learned, from which units, and how it is judged."""
