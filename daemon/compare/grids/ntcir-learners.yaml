# Rikitoku, NTCIR-6: the three learners, and each form of the online SVM.
variants:
  PA-I: {task.learners: [passive_aggressive]}
  PA: {task.learners: [passive_aggressive], task.passive_aggressive.variant: pa}
  PA-II: {task.learners: [passive_aggressive], task.passive_aggressive.variant: pa2}
  published: {task.learners: [mtc], task.mtc.variant: published}
  published, 5 passes: {task.learners: [mtc], task.mtc.variant: published, passes: 5}
  handicapped: {task.learners: [mtc]}
  one against the rest: {task.learners: [naive_bayes]}
