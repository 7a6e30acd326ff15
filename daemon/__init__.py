"""The patentd service. Its modules are internal: the command line and messages are the API."""
