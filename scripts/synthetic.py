"""Invented patents whose words follow from their labels, for checks that need no real data."""

import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson

TOPICS = {
    "H01M10/05": "battery anode cathode electrolyte lithium separator charging cell",
    "F04D29/12": "pump impeller casing shaft seal liquid vane bearing",
    "G06T7/11": "image pixel camera region edge frame colour filter",
    "A61K9/20": "tablet drug dose patient capsule release polymer coating",
    "H04L9/32": "network packet server key signature message router client",
    "B60T8/17": "brake wheel vehicle pedal slip pressure disc road",
}
_COMMON = "device method system unit first second portion member surface control layer signal"


def corpus(count: int, seed: int = 0, prefix: str = "P") -> list[dict[str, Any]]:
    """Return labelled records. Some words stray between topics, so no learner is perfect."""
    chance = random.Random(seed)
    noise = [*_COMMON.split(), *" ".join(TOPICS.values()).split()]
    records = []
    for number in range(count):
        symbols = chance.sample(list(TOPICS), chance.choice((1, 1, 2)))
        own = [word for symbol in symbols for word in TOPICS[symbol].split()]
        words = chance.choices(own, k=6) + chance.choices(noise, k=14)
        chance.shuffle(words)
        text = {"title": " ".join(words[:3]), "abstract": " ".join(words[3:])}
        records.append({"id": f"{prefix}{number}", **text, "labels": {"cpc": symbols}})
    return records


def write(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
    return path
