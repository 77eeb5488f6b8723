"""Daelemans and Hoste (2002), again and further: python -m experiments.study"""
