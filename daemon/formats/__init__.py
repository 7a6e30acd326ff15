"""Archives, tables and XML as files hold them, within limits. Nothing here knows of patents."""
