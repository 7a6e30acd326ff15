# These scripts run under the releases that wrote the states.
collect_ignore_glob = ["format_*/make_states.py"]
