"""Linear learners on terms, a file for each rule."""
