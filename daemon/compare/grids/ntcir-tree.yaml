# Rikitoku, NTCIR-6: similarity in the F-term tree. Needs tasks.fterm.definitions.
report: [ensemble]
vary:
  task.selection.tree_sharing: [0, 0.2, 0.5]
