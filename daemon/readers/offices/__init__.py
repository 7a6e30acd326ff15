"""One reader for each office's XML: a parsed document in, a `Document` out."""
