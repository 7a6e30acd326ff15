"""Classification schemes: spelling, levels, tree, titles and revisions."""
