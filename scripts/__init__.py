"""Development tools: the broker, and checks too long for the test suite."""
