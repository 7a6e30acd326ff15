# Verberne and D'hondt, CLEF-IP 2011: the published Winnow, its threshold and its passes.
set:
  task.learners: [winnow]
  task.winnow.preset: published
  task.selection.threshold_on: score
  task.selection.threshold: 1.0
  task.selection.maxranks: 4
  passes: 10
variants:
  threshold 1.0:
  threshold 0.5: {task.selection.threshold: 0.5}
  single label: {task.selection.maxranks: 1}
  self-tuning threshold: {task.selection.threshold: auto}
  one pass: {passes: 1}
