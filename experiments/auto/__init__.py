"""`--learner auto`: its portfolio, and its benchmark beside other tools."""
