# Verberne and D'hondt, CLEF-IP 2011: applicants and inventors.
set: {task.learners: [winnow]}
vary:
  text.metadata: [0, 1]
