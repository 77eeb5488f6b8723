"""The operations of which plans are made."""
