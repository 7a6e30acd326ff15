# Rikitoku, NTCIR-6: negative reduction and division of learning.
set: {task.learners: [passive_aggressive]}
variants:
  neither:
  drop 70% of negatives: {task.passive_aggressive.negative_reduction: 0.7}
  drop 90% of negatives: {task.passive_aggressive.negative_reduction: 0.9}
  three models: {task.passive_aggressive.division: 3}
