"""Measures of rankings against confirmed labels."""
