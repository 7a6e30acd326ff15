"""The long-running process around the engine: its loop, vital signs and signals."""
