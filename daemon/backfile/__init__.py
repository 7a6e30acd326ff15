"""Back-files: a source whose records come in an order of its own, and are mostly not ranked."""
