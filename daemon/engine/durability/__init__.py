"""Keep the model and the journal in step: transactions, snapshots, recovery and rebuilds."""
