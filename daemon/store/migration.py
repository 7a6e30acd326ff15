"""Fill the tables of format 3 from the journal of an earlier format."""

import re

import orjson

from daemon.schemes import OFFICIAL
from daemon.store import spellings
from daemon.store.database import Database
from daemon.store.desk_index import delete_index
from daemon.store.file_rows import Count, FileRows, Part
from daemon.store.journal import Kind

_NO_FILE = re.compile(r"http|dead letter \d+|[\w.-]+/\d+/\d+")


def fill_tables(database: Database) -> None:
    """The rows of a damaged event are left out, so that `verify` can still name it."""
    # That of format 2 holds hashed terms, which no erasure would reach any more.
    delete_index(database.path.parent)
    file_rows, spelled = FileRows(database), dict[tuple[str, str], None]()
    query = "SELECT kind, id, origin, head FROM journal WHERE kind IN (?, ?) ORDER BY seq"
    for kind, patent_id, origin, packed in database.sql.execute(query, (Kind.PATENT, Kind.LABEL)):
        try:
            head = orjson.loads(packed)
        except orjson.JSONDecodeError:
            continue
        if kind == Kind.PATENT:
            parts = [Part.of_patent(patent_id, head["digest"], each) for each in (True, False)]
        else:
            sets = head["labels"]
            parts = [Part.of_set(patent_id, name, head, e) for name in sets for e in (True, False)]
            own = [(name, each) for name in sets.keys() - OFFICIAL.keys() for each in sets[name]]
            own += [(spellings.SOURCE, head["source"])] if "source" in head else []
            spelled |= dict.fromkeys(own)
        # A time in the future may have kept a dated label from taking effect.
        was_kept_out = "confirmed_at" in head and not head["changed"]
        if origin and not was_kept_out and not _NO_FILE.fullmatch(origin):
            before = file_rows.counts([each.key for each in parts[:1]])
            file_rows.note({each: Count(before.get(each, Count()).given + 1) for each in parts})
    for each in spelled:
        spellings.hold(database, *each)
