"""From cells to typed columns, and the operations that turn those into a learner's input."""
