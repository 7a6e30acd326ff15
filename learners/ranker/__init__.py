"""The ranker: candidates, their evidence, and the network that combines it."""
