"""The daemon's port: probes, metrics, the page and the API."""
