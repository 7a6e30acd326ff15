"""Compare settings on one corpus."""
