"""What a state records about the model that made its vectors."""

from pydantic import BaseModel, ConfigDict


class ModelIdentity(BaseModel):
    model_config = ConfigDict(frozen=True)

    digest: str
    """Of the weights and of how they are applied, so a model may move or be renamed."""
    dimensions: int
    megabytes: int
    """About what the loaded model takes of the memory ceiling."""

    def fits(self, digest: str, vector: bytes) -> bool:
        """Whether a vector that came with this digest can be one of this model's."""
        return digest == self.digest and len(vector) == self.dimensions
