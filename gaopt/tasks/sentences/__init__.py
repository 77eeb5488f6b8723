"""What tagging and parsing share."""
