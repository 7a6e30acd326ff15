import pytest

from daemon.schemes import OFFICIAL, OwnScheme
from daemon.schemes.concordance import lists_every_symbol, read_concordance
from tests.readers.test_cases import as_workbook
from tests.readers.test_files import zipped
from tests.schemes.samples import written

IPC = OFFICIAL["ipc"]
MOVES = {"A61M25/10": ("A61M25/10", "A61F2/958"), "H01L27/11": ("H10B10/00", "H10B12/00")}
XML = """\
<IPCConcordanceList>
<concordance from-symbol="A61M0025100000" modification="c">
<concordance-to to-symbol="A61F0002958000"/></concordance>
<concordance from-symbol="H01L0027110000" modification="d">
<concordance-to to-symbol="H10B0010000000"/><concordance-to to-symbol="H10B0012000000"/>
</concordance></IPCConcordanceList>"""
MERGED_CELLS = [
    ["IPC 2023.01"],
    ["種別", "旧IPC", "旧タイトル", "新IPC", "備考"],
    ["C", "A61M 25/10", "風船", "A61F 2/958", "一部"],
    ["D", "H01L 27/11", "記憶", "H10B 10/00", None],
    [None, None, None, "H10B 12/00", None],
]


@pytest.mark.parametrize(
    "content",
    [
        XML,
        zipped({"list.xml": XML, "notes.pdf": "%PDF-"}),
        as_workbook(MERGED_CELLS),
        "\n".join(",".join(cell or "" for cell in row) for row in MERGED_CELLS),
        "sep=;\nA61M25/10;A61M25/10;A61F2/958\nH01L27/11;H10B10/00;H10B12/00\n",
        'Note,New,Old\nPartly,"A61M25/10, A61F2/958",A61M25/10\n,H10B10/00;H10B12/00,H01L27/11',
        "Revision of 2023\nVorher;Nachher\nA61M25/10;A61M25/10;A61F2/958\n"
        "H01L27/11;H10B10/00;H10B12/00",
        *(
            f"{header}\nA61M25/10,A61M25/10\nA61F2/958,A61M25/10\n"
            "Н10В 10/00,H01L27/11\nH10B12/00,H01L27/11"
            for header in ("IPC 2023.01,IPC 2022.01", "Neu,Alt")
        ),
    ],
    ids=range(9),
)
def test_any_layout_gives_the_same_moves_and_a_changed_symbol_lives_on(tmp_path, content):
    assert read_concordance(written(tmp_path, content), IPC) == MOVES


def test_only_an_offices_xml_lists_every_symbol(tmp_path):
    contents = (XML, zipped({"list.xml": XML}), "H01L35,H10N10\n")
    assert [lists_every_symbol(written(tmp_path, each)) for each in contents] == [True, True, False]


def test_a_remark_beside_own_labels_is_no_successor(tmp_path):
    table = written(tmp_path, "Our changes,,\nWhy,New,Old\nShorter,Cells,Battery cells\n")
    assert read_concordance(table, OwnScheme("tech")) == {"Battery cells": ("Cells",)}
