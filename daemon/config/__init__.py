"""Settings: their model, and how they are loaded."""

from daemon.config.loading import load_settings
from daemon.config.model import Settings, Task

__all__ = ["Settings", "Task", "load_settings"]
