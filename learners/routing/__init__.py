"""When an answer may go unchecked. docs/routing.md gives the reasons."""
