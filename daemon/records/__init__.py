"""Patent and label messages, and the publication numbers that name them."""
