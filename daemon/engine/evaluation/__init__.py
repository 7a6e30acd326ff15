"""Counts and measures: stored rankings against confirmed labels."""
