"""Kafka through kafka-python. The daemon keeps its clients in a child process, the link."""
