"""Turn text into terms: build the taggers and parsers that the featurizers need."""
