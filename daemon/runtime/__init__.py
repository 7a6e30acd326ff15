"""What every process needs: errors, logs, locks and children."""
