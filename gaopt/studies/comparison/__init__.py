"""Several methods and learners, compared on units that no search saw."""
