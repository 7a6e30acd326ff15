"""Real models from the hub, and folders made from them."""

import orjson

from daemon.encoder.files import ModelFiles
from daemon.runtime.errors import SettingsError
from tests.conftest import missing

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def downloaded(model):
    try:
        ModelFiles.of(model)
    except SettingsError as error:
        missing(str(error))
    return model


def folder_of(model, folder, changes=None):
    """Link a model's files into a folder. `changes` maps a file to new bytes, keys or None."""
    source = ModelFiles.of(model).weights.parent
    for file in (each for each in source.rglob("*") if each.is_file()):
        name = str(file.relative_to(source))
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        change = (changes or {}).get(name, file)
        if change is file:
            (folder / name).symlink_to(file)
        elif isinstance(change, dict):
            (folder / name).write_bytes(orjson.dumps(orjson.loads(file.read_bytes()) | change))
        elif change is not None:
            (folder / name).write_bytes(change)
    return str(folder)
