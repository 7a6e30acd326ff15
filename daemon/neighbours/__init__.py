"""One index over every labelled patent, on disk. The models and the desk both ask it.

It is not tantivy, whose results change with its commits and merges: docs/performance.md.
"""

from daemon.neighbours.index import PART, Neighbours
from daemon.neighbours.old_snapshots import kept_terms

__all__ = ["PART", "Neighbours", "kept_terms"]
