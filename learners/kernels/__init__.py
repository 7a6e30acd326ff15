"""All that is about speed: the weight store, top-k, the index of neighbours, and numerics."""
