"""The sparse, feature-major weight store."""
