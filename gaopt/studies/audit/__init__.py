"""Looking for what inflates a score, and measuring whether it does."""
