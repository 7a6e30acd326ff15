"""What a state records about the model that made its vectors."""

from pydantic import BaseModel, ConfigDict


class ModelIdentity(BaseModel):
    model_config = ConfigDict(frozen=True)

    digest: str
    """Of its files, so a model may move or be renamed."""
    dimensions: int
