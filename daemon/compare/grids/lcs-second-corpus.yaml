# Verberne and D'hondt, CLEF-IP 2011: more training data. Give the extra corpus first.
set: {task.learners: [winnow]}
variants:
  one corpus: {skip_files: 1}
  both corpora:
