# Verberne and D'hondt, CLEF-IP 2011: dependency triples. Needs the `triples` extra.
set: {task.learners: [passive_aggressive]}
variants:
  words: {text.bigrams: 0}
  words and triples: {text.bigrams: 0, text.triples: 0.6}
  words and bigrams:
