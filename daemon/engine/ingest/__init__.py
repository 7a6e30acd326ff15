"""The way in: featurize, deduplicate, rank and journal each record."""
