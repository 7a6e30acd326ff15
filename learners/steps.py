"""The former name of `UpdateKind`, until the daemon has moved."""

from learners.example import UpdateKind

Lesson = UpdateKind
