"""One answer at every level of a scheme, found from the top down among a few candidates."""
