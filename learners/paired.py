"""The former path of `learners.evaluation.paired`, until the daemon has moved."""

from learners.evaluation.paired import *  # noqa: F403
