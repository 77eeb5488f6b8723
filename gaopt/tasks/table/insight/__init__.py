"""What drives a trained model, found by asking it about altered test rows."""
