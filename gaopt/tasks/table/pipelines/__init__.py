"""A candidate as a scikit-learn pipeline, which is how a table's learners are trained."""
