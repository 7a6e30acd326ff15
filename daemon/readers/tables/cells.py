"""The names, citations and symbols in one cell of a table."""

import re
import unicodedata
from datetime import date

from daemon.readers.numbers import number_in
from daemon.readers.symbols import without_notes

# What exports and data frames write for a missing value.
_MISSING = frozenset({"", "-", "null", "none", "nan", "nat", "na", "n/a", "#n/a", "<na>", "\\n"})
_LONGEST_MISSING = 4
_SPACE = " \t\r\n\xa0\u3000\u200b\ufeff\0"
_FORCED_TEXT = re.compile(r'="([^"]*)"')
_QUOTED_ITEM = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_SEPARATOR = re.compile(r"[;；|\n]")
# Quotation marks keep a label whole that holds a semicolon.
_QUOTED_LABEL = re.compile(r'(?:^|(?<=;)) ?"((?:[^";；]|"")*+[;；](?:[^"]|"")*+)"(?=;|$)')
# J-PlatPat ends a list that it has cut off with 他, "and others".
_CUT_OFF = re.compile(r"(?:^|(?<=[\s,0-9A-Z]))他$")

# A comma also leads to an FI's extension, letter or facet: B01D53/92,240,B01D53/96 is two.
_FI_COMMA = r",(?! ?(?:[0-9]{3} ?@?[A-Z]?|[A-Z]|[A-Z]{3,4})(?:[,; \n]|$))"
_NEXT_SYMBOL = r"[ /](?=[A-HY][0-9]{2}[A-Z])"
_SYMBOL_SEPARATOR = re.compile(rf"[;|\n\t、,]|{_NEXT_SYMBOL}")
_FI_SEPARATOR = re.compile(rf"[;|\n\t、]|{_FI_COMMA}|{_NEXT_SYMBOL}")
_CODE_SEPARATOR = re.compile(r"[;|、,\s]+")
_THEME = re.compile("[0-9][A-Z][0-9]{3}", re.IGNORECASE)
_TERM_WITHOUT_THEME = re.compile("[A-Z]{2}[0-9]{2}[A-Z0-9]?", re.IGNORECASE)
_NEXT_CITATION = re.compile(r"、|,\s*(?=[A-Z]{2}(?!\))|[特実再])")
# Google Patents puts ", " both between names and before a company's legal form.
_NEXT_NAME = re.compile(
    r", (?!(?:Inc|Incorporated|Ltd|Limited|L\.?L\.?[CP]|L\.?P|Co|Corp|S\.?[AL]|[BN]\.?V|GmbH|AG"
    r"|PLC|Jr|Sr|II|III|IV|Ph\.?D|M\.?D)\.?(?:,|$))",
    re.IGNORECASE,
)


def text_in(cell: object) -> str:
    if cell is None or cell == "":
        return ""
    if not isinstance(cell, str):
        if isinstance(cell, list):
            return "\n".join(filter(None, map(text_in, cell)))
        if isinstance(cell, date):
            return cell.isoformat()
        if isinstance(cell, float) and cell.is_integer():
            return str(int(cell))
        cell = cell.decode() if isinstance(cell, bytes) else str(cell)
    text = cell.strip(_SPACE)
    if text[:1] == "=" and (forced := _FORCED_TEXT.fullmatch(text)):
        text = forced[1]
    if len(text) <= _LONGEST_MISSING and text.lower() in _MISSING:
        return ""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def names_in(cell: object, header: str) -> list[str]:
    """Split a list of names. A comma parts them only where the export is known to use one."""
    names = items_in(cell)
    if len(names) == 1 and not isinstance(cell, list):
        if header in ("assignee", "inventorauthor"):
            names = _NEXT_NAME.split(names[0])
        elif not header.isascii() and not names[0].isascii():
            names = names[0].split(",")
    return _distinct([_CUT_OFF.sub("", name.strip()) for name in names])


def citations_in(cell: object) -> list[str]:
    cited = _distinct([one for item in items_in(cell) for one in _NEXT_CITATION.split(item)])
    return _distinct([number_in(one).id for one in cited])


def themes_in(cell: object) -> list[str]:
    return _distinct(_CODE_SEPARATOR.split(_codes(cell)))


def symbols_in(cell: object, scheme: str) -> list[str]:
    """Split a list of symbols, each as it is written but without its notes."""
    text = without_notes(_codes(cell), scheme)
    if scheme == "fterm":
        return _terms(text)
    return (_FI_SEPARATOR if scheme == "fi" else _SYMBOL_SEPARATOR).split(text)


def own_labels_in(cell: object, level_separator: str) -> list[str]:
    """Split a list of free-text labels. These may hold commas, or be words such as None."""
    if isinstance(cell, list):
        return _distinct([_typed(item) for item in cell])
    text = _typed(cell)
    if _is_printed_list(text):
        return _distinct(items_in(text))
    if '"' in text and len(pieces := _QUOTED_LABEL.split(text)) > 1:
        return _distinct(
            [
                label
                for at, piece in enumerate(pieces)
                for label in ([piece.replace('""', '"')] if at % 2 else re.split("[;；\n]", piece))
            ]
        )
    marks = "".join(mark for mark in ";；\n" if mark not in level_separator)
    return _distinct(re.split(f"[{marks}]", text))


def _terms(text: str) -> list[str]:
    """Split F-terms, which print their theme only once: 4G062 AA11 BB01."""
    terms: list[str] = []
    theme = ""
    for code in _CODE_SEPARATOR.split(text):
        if _THEME.match(code):
            theme = code[:5]
        elif theme and _TERM_WITHOUT_THEME.fullmatch(code):
            if terms[-1] == theme:
                terms.pop()
            code = theme + code
        terms.append(code)
    return terms


def _codes(cell: object) -> str:
    return _CUT_OFF.sub("", unicodedata.normalize("NFKC", "\n".join(items_in(cell))))


def items_in(cell: object) -> list[str]:
    if isinstance(cell, list):
        return [text for item in cell if (text := text_in(item))]
    text = text_in(cell)
    if _is_printed_list(text):
        return [single or double for single, double in _QUOTED_ITEM.findall(text)]
    return _SEPARATOR.split(text)


def _is_printed_list(text: str) -> bool:
    """A data frame saves a list to CSV as Python prints it."""
    return text == "[]" or (text.startswith(("['", '["')) and text.endswith("]"))


def _typed(cell: object) -> str:
    return cell.strip(_SPACE) if isinstance(cell, str) else text_in(cell)


def _distinct(items: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, items))))
