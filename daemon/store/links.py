"""What ties patents to their relatives: family ids, application numbers and publications."""

import re
from collections.abc import Collection

from daemon.records.ids import application_key, family_key, identity
from daemon.records.messages import Patent
from daemon.store.database import Database

MOST_RELATIVES = 200
_PUBLICATION = "p:"
_ANY_ROW = "SELECT 1 FROM links LIMIT 1"
_IN_FORCE = "seq <= :seq AND (until IS NULL OR until > :seq)"
_ACCESSION = re.compile("(?:19|20)[0-9]{2}-[0-9A-Z]{6}")
"""Derwent's products write it with the hyphen and without."""


def names_in(patent: Patent) -> set[str]:
    names = {_PUBLICATION + identity(each) for each in patent.related or () if each.strip()}
    if patent.family and (family := family_key(patent.family)):
        names.add(f"f:{family.replace('-', '') if _ACCESSION.fullmatch(family) else family}")
    if patent.application and (application := application_key(patent.application)):
        names.add(f"a:{application}")
    return names


class Links:
    """A row holds from its version until the next or an erasure, so any past can be read."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._has_rows = False

    def note(self, patent: Patent, seq: int, replaced: int | None) -> None:
        if replaced:
            self.end(replaced, seq)
        for name in sorted(names_in(patent)):
            self._database.insert("links", (seq, name, identity(patent.id), None))

    def end(self, version: int, seq: int) -> None:
        self._database.update("links", version, until=seq)

    def relatives(self, patent_id: str, seq: int, names: Collection[str] = ()) -> list[str]:
        """Return identities, the nearest first. `names` are those of a version not yet stored."""
        sql = self._database.sql
        self._has_rows = self._has_rows or bool(sql.execute(_ANY_ROW).fetchone())
        if not (self._has_rows or names):
            return []
        query = f"""
            SELECT name FROM links WHERE patent = :patent AND {_IN_FORCE} UNION ALL
            SELECT '{_PUBLICATION}' || patent FROM links WHERE name = :name AND {_IN_FORCE}
            LIMIT {10 * MOST_RELATIVES}"""
        waiting = [*dict.fromkeys([_PUBLICATION + identity(patent_id), *sorted(names)])]
        met, found = set(waiting), list[str]()
        for name in waiting:
            patent = name.removeprefix(_PUBLICATION) if name.startswith(_PUBLICATION) else None
            found += [patent] if patent else []
            if len(found) > MOST_RELATIVES:
                break
            rows = sql.execute(query, {"patent": patent, "name": name, "seq": seq})
            if new := sorted({each for (each,) in rows} - met):
                met.update(new)
                waiting += new
        return found[1:]
