# Verberne and D'hondt, CLEF-IP 2011: which text to read. Needs full text.
report: [winnow, ensemble]
set: {text.claims: 0, text.description: 0}
variants:
  abstract:
  with 400 words of description: {text.description: 1, text.description_words: 400}
  with all of the description: {text.description: 1, text.description_words: all}
  with claims: {text.claims: 1}
