"""The ensemble: a network that combines the learners with evidence that they lack."""
