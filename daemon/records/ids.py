"""Patent numbers: one spelling for ids, and the keys under which numbers match."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_MAX_LENGTH = 64
_DASHES = re.compile("[\u2010-\u2015\u2212\u30fc]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_DIGITS = re.compile("[0-9]+")
# Far likelier a firm's own reference than one of an office's first few thousand patents.
_SHORT_REFERENCE = re.compile("[A-Za-z]{2}[ -]?0{0,6}[0-9]{1,4}")
_PLAIN_US_GRANT = re.compile("US[1-9][0-9]{0,7}")
# An office, perhaps repeated; a series or a kind code; the number; perhaps a kind code.
_NUMBER = re.compile(
    r"(?P<office>[A-Z]{2})(?:[ -]*(?P=office))?[ ./-]*"
    r"(?:(?P<early_kind>[ABCUY][0-9]?)[ -]+(?=[0-9HS]))?"
    r"(?P<series>[A-Z]{0,3})[ ./-]*"
    r"(?P<number>[0-9](?:[0-9 ,./-]*[0-9])?)"
    r"[ -]*\(?(?P<kind>[A-Z][0-9]?)?\)?"
)
_JAPANESE_NUMBER = re.compile(
    r"(?P<gazette>特開|特表|特公|特許|特明|実開|実表|実全|実公|実登|実用新案登録|登録実用新案|登実|再表|再公表)"
    r" ?第? ?(?P<era>[昭平]?)[和成]? ?(?:WO)?(?P<number>[0-9][0-9 /-]*)号?(?:公報)?"
    r"(?: ?\([A-Z0-9 ,-]+\))?"
)
# How a Japanese gazette cites a foreign one: 米国特許第5000000号明細書.
_FOREIGN_NUMBER = re.compile(
    r"(?P<office>国際|米国|欧州|中国|韓国|独国|英国|仏国|台湾)"
    r"(?:特許|出願|公開|公告|登録|発明|実用新案|公報|番号|(?P<series>再発行|意匠))*"
    r" ?第? ?(?:WO|US|EP)? ?(?P<number>[0-9][0-9 ,/-]*)"
    r"号?(?:明細書|公報|パンフレット)?(?: ?\([A-Z0-9 ,]+\))?"
)
_FOREIGN_PREFIXES = {
    "国際": "WO", "米国": "US", "欧州": "EP", "中国": "CN", "韓国": "KR", "独国": "DE",
    "英国": "GB", "仏国": "FR", "台湾": "TW", "再発行": "RE", "意匠": "D",
}  # fmt: skip
_GAZETTE_KINDS = {
    **dict.fromkeys(("特開", "特表", "再表", "再公表"), "A"),
    **dict.fromkeys(("特公", "特許"), "B"),
    **dict.fromkeys(("実開", "実表", "実全", "実登", "実用新案登録", "登録実用新案", "登実"), "U"),
    "実公": "Y",
    "特明": "C",
}
_ERAS = {"昭": "S", "平": "H", "SHO": "S", "HEI": "H"}
_US_SERIES = {"R": "RE", "DES": "D", "P": "PP"}
_LAST_HEISEI_NUMBERED_YEAR = 12
_FIRST_PCT_YEAR = 78
_FIRST_UNEXAMINED_UTILITY_MODEL = 3_000_000

_US_OR_EP = re.compile("(US[1-9][0-9]{4,7}|US20[0-9]{9}|EP[0-9]{7})(?:[AB][0-9]?)?")
_THREE_LETTERS = re.compile("[A-Za-z]{3}")
_SPLIT_DIGITS = re.compile("[0-9] ?[/-] ?[0-9]")
_SERIES_AND_DIGITS = re.compile("([A-Z]*)([0-9]+)")
_KOREAN_UTILITY_MODEL = re.compile("[^0-9]*20(?:[^0-9]*[0-9]){11}[^0-9]*")
# The letters that may stand before a number, each with the kind that it implies.
_SERIES = {
    "US": {"D": "", "RE": "", "PP": "", "H": "", "T": "", "X": ""},
    "JP": {"H": "", "S": "", "WO": "", "D": ""},
    "TW": {"I": "", "M": "U", "D": "S"},
    "BR": {"PI": "", "MU": "U"},
    "MX": {"PA": ""},
    "AT": {"E": "T"},
}
# The kinds that are stages of one number. Poland, Czechia, Denmark and others that are not here
# number applications and grants in series that overlap. So did China, whose C was such a grant.
_STAGES = {
    **dict.fromkeys(("AR", "AT", "AU", "BE", "BR", "CA", "CH", "DD", "EA", "FR", "GB"), "ABC"),
    **dict.fromkeys(("HK", "IL", "IN", "IT", "LU", "MX", "MY", "NL", "NZ", "PT", "RU"), "ABC"),
    **dict.fromkeys(("SG", "SU", "TW", "UA", "ZA"), "ABC"),
    "CN": "AB",
    "DE": "ABCDET",
    "ES": "ABRT",
}
# The kind that a number shows by itself.
_IMPLIED_KINDS = {
    "CN": {"U": "2[0-9]{6}|2[0-9]{8}", "S": "3[0-9]{6}|3[0-9]{8}"},
    "DE": {"U": "2[0-9]{7}|2[01][0-9]{10}"},
    "KR": {"A": "[0-9]{11}", "B": "10[0-9]{7}", "Y": "20[0-9]{7}", "S": "30[0-9]{7}"},
}
_PCT_APPLICATION = re.compile(
    r"(?:WO)?PCT(?P<office>[A-Z]{2})(?P<digits>[0-9]{7,10})"
    r"|WO(?P<year>[0-9]{4})(?P<after_year>[A-Z]{2})(?P<serial>[0-9]{1,6})[AW]?"
    r"|(?P<marked>[A-Z]{2})(?P<marked_digits>[0-9]{7,10})W"
)
_APPLICATION = re.compile(r"([A-Z]{2})\1?([HS]?[0-9]+)X?([A-Z]?)[0-9]?")
_JAPANESE_APPLICATION = re.compile("([特実])願([昭平]?)(.*)")
_CHECK_DIGIT = re.compile(r"(?<=[0-9]{5})\.[0-9X](?![0-9])|(?<=[0-9] [0-9]{3})\.[0-9]$")
# As a spreadsheet or a data frame may save it.
_WHOLE_NUMBER = re.compile(r"([0-9]+|[1-9][0-9]{0,2}(?:[,. ][0-9]{3}){2,})(?:\.0)?")
# A number that a spreadsheet has rounded would join patents that have nothing in common.
_PLACEHOLDER = re.compile(
    r"[\W_0]*|-1|N/?A|NAN|NONE|NULL|UNKNOWN|[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE
)


class _Publication(NamedTuple):
    office: str
    number: str
    kind: str


def spell_id(text: str) -> str:
    """Return the one spelling of a publication number; any other id is left as it is.

    A US, EP or WO number names one patent in all its versions, so it loses its kind code.

    >>> spell_id("US 8,930,553 B2"), spell_id("EP-546210-B2"), spell_id("特開2010-111572")
    ('US8930553', 'EP0546210', 'JP2010111572A')
    """
    text = text.strip()
    publication = _parse(text) if is_publication(text) else None
    if not publication:
        return text
    office, number, kind = publication
    return office + number + ("" if office in ("US", "EP", "WO") else kind)


def is_publication(text: str) -> bool:
    return not _SHORT_REFERENCE.fullmatch(text) and _parse(text) is not None


def kind_code(text: str) -> str:
    """Return what tells a publication from the other versions of its patent, if it is written.

    >>> kind_code("EP 1000000 B1"), kind_code("EP1000000")
    ('B1', '')
    """
    publication = _parse(text)
    return publication.kind if publication else ""


def identity(id: str) -> str:
    """Return what every spelling and every stage of one patent share; any other id stays.

    It keeps the id's `publication_key`. States store it, so a change is one of their format.

    >>> identity("US 8,930,553"), identity("CN110123456B"), identity("DE 20 2010 012 345 U1")
    ('US8930553', 'CN110123456', 'DE202010012345U')
    >>> identity("case 17"), identity("US 12/123,456")
    ('case 17', 'US 12/123,456')
    """
    if plain := _US_OR_EP.fullmatch(id):
        return plain[1]
    return (len(id) <= _MAX_LENGTH and _identity(id)) or id


def names_publication(text: str) -> bool:
    """Tell a whole publication number from what only parses as one, such as CASE-17."""
    return bool(_US_OR_EP.fullmatch(text) or (len(text) <= _MAX_LENGTH and _identity(text)))


def application_key(text: str) -> str:
    """Return the key under which the spellings of an application number match; "" for none.

    >>> application_key("US 15/123,456"), application_key("US201615123456A")
    ('US15123456', 'US15123456')
    """
    text = unicodedata.normalize("NFKC", text).upper().strip()
    if _PLACEHOLDER.fullmatch(text):
        return ""
    if japanese := _JAPANESE_APPLICATION.fullmatch(text):
        kind = "U" if japanese[1] == "実" else ""
        text = f"JP{_ERAS.get(japanese[2], '')}{japanese[3].rstrip('号')}{kind}"
    bare = _NOT_ALPHANUMERIC.sub("", _CHECK_DIGIT.sub("", text))
    if pct := _PCT_APPLICATION.fullmatch(bare):
        digits = pct["digits"] or pct["marked_digits"]
        parts = [digits] if digits else [pct["year"], pct["serial"]]
        return f"PCT{pct['office'] or pct['after_year'] or pct['marked']}{_international(parts)}"
    if not (match := _APPLICATION.fullmatch(bare)):
        return bare
    office, number, kind = match.groups()
    if office == "JP" and (publication := _parse(text)):
        number = publication.number
    elif office == "US" and len(number) == 12:  # the EPO puts the year of filing in front
        number = number[4:]
    elif office == "US" and kind == "A" and "/" not in text:  # or, until 2010, behind the serial
        return f"US{number}A"
    elif office == "EP" and len(number) == 11:  # and writes EP 19123456 as EP20190123456
        number = number[2:4] + number[5:]
    elif office == "KR" and len(number) == 13:
        number, kind = number[2:], "U" if number.startswith("2") else ""
    elif (office, len(number)) in (("EP", 9), ("CN", 13), ("DE", 13)):  # a check digit
        number = number[:-1]
    # Elsewhere the number itself shows a utility model.
    return office + number.lstrip("0") + ("U" if kind == "U" and office not in ("CN", "DE") else "")


def family_key(text: str) -> str:
    """Return the one spelling of a family id, or "" for what databases write for no family.

    >>> family_key("050000218"), family_key("-1"), family_key("2019-12345X")
    ('50000218', '', '2019-12345X')
    """
    text = text.strip()
    if _PLACEHOLDER.fullmatch(text):
        return ""
    number = _WHOLE_NUMBER.fullmatch(unicodedata.normalize("NFKC", text))
    return "".join(_DIGITS.findall(number[1])).lstrip("0") if number else text


def publication_key(id: str) -> str:
    """Return the key under which an id and a citation of it match.

    The journal's index stores these keys, so changing one changes the state's format.
    """
    return _key(id) if len(id) <= _MAX_LENGTH else _bare(id)


@lru_cache(maxsize=4096)
def _key(text: str) -> str:
    if _PLAIN_US_GRANT.fullmatch(text):
        return text
    publication = _parse(text)
    if not publication:
        return _bare(text)
    office, number, kind = publication
    # Japan numbers applications, grants and utility models in series that overlap.
    return office + number + kind if office == "JP" else office + number.lstrip("0")


@lru_cache(maxsize=4096)
def _identity(id: str) -> str | None:
    text = unicodedata.normalize("NFKC", id).strip()
    publication = _parse(text)
    if not publication or not _is_whole(publication, text):
        return None
    office, number, kind = publication
    kind = kind[:1]
    if office == "US":
        # Without its letters, only the kind tells a design, a reissue or a plant from a patent.
        is_other = number.isdigit() and len(number) <= 8 and kind in ("S", "E", "P", "H")
        return office + number + (kind if is_other else "")
    if office in ("EP", "WO"):
        return office + number
    if office == "JP":
        spelled = "".join(publication)
        return spelled if _parse(spelled) == publication else None
    if office == "KR" and not kind and _KOREAN_UTILITY_MODEL.fullmatch(text):
        kind = "U"
    if office in _STAGES:
        kind = "" if kind in _STAGES[office] else kind.replace("Y", "U")
    return office + number + (kind or _implied_kind(office, number))


def _is_whole(publication: _Publication, text: str) -> bool:
    """Tell a publication number from a firm's reference, such as CASE-17 or DE-2024-001-A."""
    office, number, kind = publication
    match = _SERIES_AND_DIGITS.fullmatch(number)
    if not match or (match[1] and match[1] not in _SERIES.get(office, ())):
        return False
    digits = match[2]
    if _THREE_LETTERS.match(text) and not match[1] and office not in ("JP", text[2:4].upper()):
        return False  # a word, as in "Doc 12345"
    if office == "EP":  # a longer number is an application's
        is_short = _SHORT_REFERENCE.fullmatch(text) and digits not in text
        return len(digits) == 7 and not is_short and not _SPLIT_DIGITS.search(text)
    if len(digits) < 9 and office not in ("JP", "WO") and _SPLIT_DIGITS.search(text):
        return False
    return len(digits) >= 5 or bool(match[1]) or (office == "US" and len(kind) == 2)


def _implied_kind(office: str, number: str) -> str:
    for kind, numbers in _IMPLIED_KINDS.get(office, {}).items():
        if re.fullmatch(numbers, number):
            return kind
    return _SERIES.get(office, {}).get(number.rstrip("0123456789"), "")


def _bare(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text.upper()) or ascii(text)


@lru_cache(maxsize=16)  # a reader asks several things of one number
def _parse(text: str) -> _Publication | None:
    if len(text) > _MAX_LENGTH:
        return None
    if not text.isascii():
        text = _DASHES.sub("-", unicodedata.normalize("NFKC", text))
    text = " ".join(text.upper().split())
    if match := _JAPANESE_NUMBER.fullmatch(text):
        series = "WO" if match["gazette"].startswith("再") else match["era"]
        return _japanese(series, _DIGITS.findall(match["number"]), _GAZETTE_KINDS[match["gazette"]])
    if match := _FOREIGN_NUMBER.fullmatch(text):
        prefix = _FOREIGN_PREFIXES[match["office"]] + _FOREIGN_PREFIXES.get(match["series"], "")
        text = prefix + match["number"].rstrip(" ,/-")
    match = _NUMBER.fullmatch(text)
    if not match or match["office"] not in _OFFICES:
        return None
    office, series = match["office"], match["series"]
    kind = match["kind"] or match["early_kind"] or ""
    parts = _DIGITS.findall(match["number"])
    digits = "".join(parts)
    if office == "JP":
        return _japanese(series, parts, kind)
    if office == "US":
        return _Publication(office, _US_SERIES.get(series, series) + _american(digits), kind)
    if office == "WO" and not series:
        return _Publication(office, _international(parts), kind)
    if office == "KR" and len(digits) == 13 and digits[:2] in ("10", "20"):
        digits = digits[2:]
    return _Publication(office, series + _unpadded(digits).zfill(7 if office == "EP" else 1), kind)


def _american(digits: str) -> str:
    digits = _unpadded(digits)
    # The EPO's databases drop one zero from the serial of a published application.
    if len(digits) == 10 and digits.startswith("20"):
        return f"{digits[:4]}0{digits[4:]}"
    return digits


def _international(parts: list[str]) -> str:
    digits = "".join(parts)
    if len(parts) > 1 and len(parts[0]) in (2, 4):
        split = len(parts[0])
    elif len(digits) >= 7:
        split = 4 if len(digits) > 8 else 2
    else:
        return digits
    year = digits[:split]
    if split == 2:
        year = ("19" if int(year) >= _FIRST_PCT_YEAR else "20") + year
    return year + _serial(digits[split:])


def _japanese(series: str, parts: list[str], kind: str) -> _Publication:
    if series == "WO":
        return _Publication("JP", "WO" + _international(parts), "A1")
    if series in ("A", "B", "U", "Y"):
        series, kind = "", series
    era = _ERAS.get(series, series)
    # Old databases mark the translation of a PCT application with T or W.
    kind = "A" if kind[:1] in ("T", "W") else kind[:1]
    digits = "".join(parts)
    if era not in ("", "S", "H"):
        return _Publication("JP", era + _unpadded(digits), kind)
    # Year and serial, as opposed to a grant's number in groups of three digits.
    separated = len(parts) == 2 or (len(parts) > 2 and len(parts[0]) > 1)
    # The JPO pads a grant's number with zeros, to the length of a year and a serial.
    dated = digits[0] != "0" and (len(parts[0]) == 4 if separated else len(digits) == 10)
    if not era and len(digits) > 4 and dated:
        year, serial = int(digits[:4]), _serial(digits[4:])
        if not 1926 <= year < 2000:
            return _Publication("JP", digits[:4] + serial, kind or "A")
        era, year = ("H", year - 1988) if year > 1988 else ("S", year - 1925)
        return _Publication("JP", f"{era}{year:02}{serial}", kind or "A")
    if separated and len(parts[0]) <= 2:
        split = len(parts[0])
    elif era or (len(digits) == 8 and kind != "B"):
        split = 2
    elif kind == "A" and len(digits) == 7:
        split = 1
    else:
        examined = kind == "U" and int(digits) < _FIRST_UNEXAMINED_UTILITY_MODEL
        return _Publication("JP", _unpadded(digits), "Y" if examined else kind or "B")
    year = int(digits[:split])
    era = era or ("H" if year <= _LAST_HEISEI_NUMBERED_YEAR else "S")
    return _Publication("JP", f"{era}{year:02}{_serial(digits[split:])}", kind or "A")


def _serial(digits: str) -> str:
    return _unpadded(digits).zfill(6)


def _unpadded(digits: str) -> str:
    return digits.lstrip("0") or "0"


# The WIPO ST.3 codes of offices that publish patents. Without the list, a firm's own
# reference such as "ID-014217" would be respelled as if it were a publication.
_OFFICES = frozenset(
    re.findall(
        "..",
        "AMAPARATAUBABEBGBRBYCACHCLCNCOCRCSCUCYCZDDDEDKDODZEAECEEEGEPESFIFRGBGCGEGRGTHKHNHRHU"
        "IEILINISITJOJPKEKGKRKZLTLULVMAMCMDMEMNMTMWMXMYNINLNONZOAPAPEPHPLPTRORSRUSASESGSISKSM"
        "SUSVTHTJTNTRTTTWUAUSUYUZVNWOYUZAZMZW",
    )
)
