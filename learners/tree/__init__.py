"""The levels of a model: their labels, titles and places in the scheme."""
