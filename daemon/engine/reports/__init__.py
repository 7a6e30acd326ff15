"""Reports and exports, read from the journal with no model."""
