"""The former path of `learners.evaluation.scoreboard`, until the daemon has moved."""

from learners.evaluation.scoreboard import *  # noqa: F403
