"""What becomes of a trained table's pipeline: the stored model, its export, its explanation."""
