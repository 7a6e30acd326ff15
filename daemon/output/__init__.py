"""Rows as CSV, workbooks and JSON lines."""
