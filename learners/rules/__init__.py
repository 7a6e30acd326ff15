"""One learning rule per file, on arrays; `learners.estimators` wraps them for River."""
