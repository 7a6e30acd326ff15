"""The state folder: the SQLite journal with its side tables, and model snapshots."""
