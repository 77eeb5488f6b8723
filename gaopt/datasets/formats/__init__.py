"""The steps from a user's file to typed columns: decode, split, find the header, type, check."""
