"""Speaking with TiMBL itself: its options in and out, and its instance files."""
