"""The stored formats, and the folder that holds them."""
