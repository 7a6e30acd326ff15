"""The part of a snapshot that says where its classifier stood."""

from typing import Any

from pydantic import BaseModel, model_validator

from daemon.store.editions import InForce


class Position(BaseModel):
    settings: dict[str, Any]
    editions: InForce = InForce()
    pauses: list[int]
    """The `seq` of each pause and each resume, in turn."""
    updates: int
    prunings: dict[str, int] = {}
    owed: dict[str, tuple[int, int, float, bool]] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Format 1 kept only an open pause. Its model learned as if the others had not been."""
        if "lessons" not in stored:
            return stored
        pauses = [] if stored["paused_at"] is None else [stored["paused_at"]]
        return {"settings": stored["settings"], "pauses": pauses, "updates": stored["lessons"]}
