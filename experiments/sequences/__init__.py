"""Tuned taggers and parsers, beside MaltParser, CRFsuite and Mbt."""
