# Every learner under the current settings, the ensemble first.
report: [ensemble, arow, passive_aggressive, mtc, naive_bayes, winnow]
