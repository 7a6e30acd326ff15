"""The demo: where its patents come from, and the feed that paces them."""

from pathlib import Path

EXAMPLES = Path(__file__).with_name("examples.jsonl")
"""Invented patents, model-labelled."""
