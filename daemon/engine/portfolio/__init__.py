"""A set of patents as a whole: how each one stands, its counts, its search and its progress."""
