"""Small schemes in the offices' file shapes. The symbols are real; the titles are invented."""

from dataclasses import replace

from daemon.schemes.files import read_edition

CPC_TITLES = """\
H\t\tPOWER
H01\t\tPARTS
H01M\t\tBATTERIES (chargers H02J7/00 {; cars B60L})
H01M4/00\t0\tElectrodes
H01M4/02\t1\t"Active" ones
H01M2004/021\t2\t{Porous}
H01M10/00\t0\tRechargeable cells
H01M10/05\t1\twith dry electrolyte
H01M10/052\t2\tLithium(I) cells
H01M10/058\t2\tAssembly
H01M10/06\t3\t{by winding (H01M10/052 comes first)}
H01M10/065\t1\twith acid
F04D\t\tPUMPS
F04D29/00\t0\tParts of pumps
F04D29/12\t1\tSealing rings
"""

CPC_XML = """\
<?xml version="1.0" encoding="UTF-8"?>
<class-scheme scheme-type="cpc">
<classification-item level="5"><classification-symbol>H01M</classification-symbol>
<class-title><title-part><text>BATTERIES </text><reference><text>chargers
<class-ref>H02J</class-ref></text></reference></title-part></class-title>
<classification-item level="6"><classification-symbol>H01M10/00</classification-symbol>
<class-title><title-part><text>A heading</text></title-part></class-title>
<classification-item level="7"><classification-symbol>H01M10/00</classification-symbol>
<class-title><title-part><text>Rechargeable cells</text></title-part></class-title>
<classification-item level="8"><classification-symbol>H01M10/05</classification-symbol>
<class-title><title-part><text>Dry</text></title-part>
<title-part><CPC-specific-text><text>with CO<sub>2</sub></text></CPC-specific-text></title-part>
</class-title>
<classification-item level="9"><classification-symbol>H01M10/06</classification-symbol>
</classification-item></classification-item></classification-item>
<classification-item level="7"><classification-symbol>H01M12/00</classification-symbol>
</classification-item></classification-item></classification-item>
</class-scheme>
"""


def _ipc_entry(kind, symbol, title, *below):
    part = f"<text>{title}</text><entryReference>see <sref ref='H02J'/></entryReference>"
    body = f"<textBody><title><titlePart>{part}</titlePart></title></textBody>"
    return f"<ipcEntry kind='{kind}' symbol='{symbol}'>{body}\n{''.join(below)}</ipcEntry>"


_SUBGROUPS = _ipc_entry(
    "1", "H01M0010050000", "Dry; with CO2", _ipc_entry("2", "H01M0010060000", "")
)
_SUBCLASS = _ipc_entry(
    "u",
    "H01M",
    "BATTERIES",
    _ipc_entry("n", "H01M", "A note"),
    _ipc_entry("g", "H01M0010000000", "A heading"),
    _ipc_entry("m", "H01M0010000000", "Rechargeable cells", _SUBGROUPS),
    _ipc_entry("m", "H01M0012000000", ""),
)
IPC_XML = (
    '<IPCScheme xmlns="http://www.wipo.int/classifications/ipc/masterfiles">'
    f"{_ipc_entry('s', 'H', '', _ipc_entry('c', 'H01', '', _SUBCLASS))}</IPCScheme>"
)

IPC_TITLES = """\
H01M\tACCUMULATORS (chargers H02J0007000000
      and others)
H01M0010000000\tSecondary cells
H01M0010050000\twithout water
H01M0010520000\tRemoving gas
"""


def written(folder, content, name="scheme.txt"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def with_files(scheme, folder, *contents):
    paths = [written(folder, each, f"file-{at}.txt") for at, each in enumerate(contents)]
    return replace(scheme, edition=read_edition(scheme, paths))
