# Verberne and D'hondt, CLEF-IP 2011: the classes of cited patents.
set: {task.learners: [winnow]}
vary:
  task.selection.citation_weight: [0, 1]
