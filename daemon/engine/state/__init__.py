"""The parts of a classifier: its tasks, labels, models and patent histories."""
