from learners.model import Model

__all__ = ["Model"]
