"""Settings: their model, and how they are loaded."""

from daemon.config.loading import load_settings
from daemon.config.model import SchemeSettings, Settings
from daemon.config.task import Task

__all__ = ["SchemeSettings", "Settings", "Task", "load_settings"]
