"""The one engine behind Kafka, files and the demo: journal events in, predictions out."""
