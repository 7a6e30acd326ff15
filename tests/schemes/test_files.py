"""Scheme files and unit tables, sound and malformed."""

import io
import zipfile
from dataclasses import replace

import pytest

from daemon.runtime.errors import SettingsError
from daemon.schemes import OFFICIAL, OwnScheme, SymbolError, files
from daemon.schemes.files import read_edition
from daemon.schemes.units import read_units
from tests.readers.test_cases import as_workbook
from tests.readers.test_files import zipped as archive_of
from tests.schemes.samples import CPC_TITLES, CPC_XML, IPC_TITLES, IPC_XML, with_files, written

CPC, IPC, TECH = OFFICIAL["cpc"], OFFICIAL["ipc"], OwnScheme("tech")
TABLE = 'label,title,parent\nsolid,"Dry, solid",電池\n電池,Cells,\nwet,,電池\n'


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name.replace("_", "."), text)
    return packed.getvalue()


def test_titles_lose_their_references_and_keep_other_parentheses(tmp_path):
    archive = zipped(H_txt=CPC_TITLES.replace("\n", "\r\n"), notes_pdf="%PDF")
    cpc = with_files(CPC, tmp_path, archive)
    titles = map(cpc.title, ("H01M", "H01M4/02", "H01M10/052", "H01M10/06"))
    assert list(titles) == ["BATTERIES", '"Active" ones', "Lithium(I) cells", "by winding"]


@pytest.mark.parametrize(("scheme", "text"), [(CPC, CPC_XML), (IPC, IPC_XML)], ids=["cpc", "ipc"])
def test_scheme_xml_skips_headings_and_references(tmp_path, scheme, text):
    scheme = with_files(scheme, tmp_path, text)
    assert [(each, scheme.title(each)) for each in scheme.path("H01M10/06")] == [
        ("H01M", "BATTERIES"),
        ("H01M10", "Rechargeable cells"),
        ("H01M10/05", "Dry; with CO2"),
        ("H01M10/06", None),
    ]
    assert scheme.children("H01M") == ["H01M10", "H01M12"]


def test_ipc_titles_are_named_as_such_where_they_stand_in(tmp_path):
    assert with_files(IPC, tmp_path, IPC_TITLES).title("H01M") == "ACCUMULATORS"
    alone = with_files(CPC, tmp_path, IPC_TITLES)
    assert alone.title("H01M") == "ACCUMULATORS [IPC title]"
    assert not alone.lacks("H01M10/052")
    for paths in (CPC_TITLES, IPC_TITLES), (IPC_TITLES, CPC_TITLES):
        both = with_files(CPC, tmp_path, *paths)
        assert both.title("H01M10/05") == "with dry electrolyte"
        assert both.title("H01M10/52") == "Removing gas [IPC title]"


def test_an_own_label_has_a_limited_depth():
    tech = OwnScheme("tech", separator="/")
    assert tech.normalise("/".join("a" * 12))
    with pytest.raises(SymbolError, match="more than 12 levels"):
        tech.normalise("/".join("a" * 13))


def test_an_fterm_tree(tmp_path):
    tree = (
        '{"code": "5B057AA00", "label": "甲", "parent": null}\n'
        '{"code": "5B057AA01", "label": "乙", "description": "丙", "parent": "5B057AA00"}\n'
    )
    fterm = with_files(OFFICIAL["fterm"], tmp_path, tree)
    assert fterm.path("5B057AA01Q") == ["5B057AA00", "5B057AA01", "5B057AA01Q"]
    assert (fterm.title("5B057AA01Q"), fterm.text("5B057AA01")) == ("乙", "乙 丙")


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        TABLE.replace("label", "Tech"),
        TABLE.partition("\n")[2].replace("電池,Cells,", "電池,Cells"),
        "\ufeffParent;Label;Title\r\n電池;solid;Dry, solid\r\n;電池;Cells\r\n;;\r\n電池;wet;\r\n",
        'label\ttitle\tparent\rsolid\t"Dry, solid"\t電池\r電池\tCells\rwet\t\t電池',
        "sep=;\nsolid;Dry, solid;電池\n電池;Cells\nwet;;電池\n",
        'Our tree,,,\n,,,\nOwner,Title,Parent,Label\nAda,"Dry, solid",電池,solid\n'
        ",Cells,,電池\n,,電池,wet",
        as_workbook(
            [
                ["Our tree"],
                ["Label", "Title", "Parent"],
                ["solid", "Dry, solid", "電池"],
                ["電池", "Cells"],
                ["wet", None, "電池"],
            ]
        ),
    ],
    ids=range(8),
)
def test_a_plain_table_reads_the_same_as_a_spreadsheet_saves_it(tmp_path, saved):
    tech = with_files(TECH, tmp_path, saved)
    assert (tech.children(None), tech.children("電池")) == (["電池"], ["solid", "wet"])
    assert (tech.title("solid"), tech.cut("solid", "1")) == ("Dry, solid", "電池")


@pytest.mark.parametrize("header", ["Parent ID", "Übergeordnet"])
def test_the_column_of_parents_shows_by_its_cells(tmp_path, header):
    table = f"label,Team,{header}\nEnergy,A,\nCells,B,Energy\n"
    assert with_files(TECH, tmp_path, table).parent("Cells") == "Energy"


def test_a_parent_is_found_whatever_its_case(tmp_path):
    assert with_files(TECH, tmp_path, "Energy,,\nCells,,ENERGY\n").children("Energy") == ["Cells"]


def test_a_separator_implies_the_parents_that_a_file_leaves_out(tmp_path):
    tech = with_files(OwnScheme("tech", separator=">"), tmp_path, "a > b > c,Code\n")
    assert (tech.children("a"), tech.children("a > b")) == (["a > b"], ["a > b > c"])


@pytest.mark.parametrize(
    ("scheme", "content", "message"),
    [
        (TECH, TABLE + "gel,,paste\n", "line 5: 'gel': its parent 'paste' is not listed"),
        (TECH, TABLE + "z,,x\nx,,y\ny,,x\n", "line 6: 'x': its parents form a cycle: x → y → x"),
        (TECH, "a,,a\n", "line 1: .* cycle"),
        (OwnScheme("t", separator="/"), "a/b,,\na,,a/b\n", "line 2: .* cycle"),
        (TECH, TABLE + "wet,,solid\n", "line 5: 'wet' is listed twice"),
        (TECH, TABLE + "gel,Soft, wet,電池\n", "line 5: more cells"),
        (TECH, TABLE + 'gel,"Soft\nink,,\n', "line 5: a quote is not closed"),
        (TECH, TABLE + ",Soft,\n", "line 5: a label is blank"),
        (TECH, TABLE.encode("cp932"), "line 2: not UTF-8"),
        (TECH, "id,title,parent\n", "line 1: the header has no column named label"),
        (TECH, "0\n" + "".join(f"{n + 1},,{n}\n" for n in range(200)), "line 101: .* levels deep"),
        (TECH, "", "lists no label of tech"),
        (CPC, CPC_TITLES + "F04D29/14\t3\tLips\n", "line 16: F04D29/14 has 3 dots, but no parent"),
        (CPC, CPC_TITLES + "F04D29/14\tLips\n", "line 16: expected a symbol, a number of dots"),
        (CPC, zipped(F_txt=CPC_TITLES + "pumps\t1\tLips\n"), "F.txt, line 16: 'pumps' is not"),
        (CPC, zipped(F_txt=CPC_TITLES)[:-30], "the archive is damaged"),
        (CPC, CPC_XML[:-30], "at line 17"),
        (CPC, CPC_XML.replace("H01M10/06", "soon"), "line 14: 'soon' is not a symbol"),
        (CPC, "<html/>", "line 1: <html> is neither"),
        (IPC, IPC_TITLES + "H01M0012000000\n", "line 6: expected a symbol, a tab and a title"),
        (OFFICIAL["fterm"], '{"code": "5B057AA00"}', "line 1: expected a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_malformed_file_is_refused_with_its_name_and_line(tmp_path, scheme, content, message):
    with pytest.raises(SettingsError, match=f"file-0.txt.*{message}"):
        with_files(scheme, tmp_path, content)


@pytest.mark.parametrize(
    ("member", "limit"),
    [
        (lambda: "\n" * 2**27, "unpacks to over 200 bytes"),
        (
            lambda: "".join(f"H01M{n // 90 + 1}/{n % 90 + 10},Cells\n" for n in range(2000)),
            "1,000 entries",
        ),
        (lambda: "<class-scheme>" + "<a/>" * 3_000_000, "2,500,000 parts"),
        (lambda: "H01M," + "a" * 2**25, "the row is over"),
    ],
    ids=["bytes", "entries", "tags", "row"],
)
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, member, limit):
    monkeypatch.setattr(files, "MAX_ENTRIES", 1000)
    with pytest.raises(SettingsError, match=limit):
        with_files(CPC, tmp_path, zipped(H_txt=member()))


@pytest.mark.parametrize("order", [1, -1])
def test_wipos_zip_gives_the_english_titles(tmp_path, order):
    members = [
        ("EN_ipc_scheme.xml", IPC_XML),
        ("FR_ipc_scheme.xml", IPC_XML.replace("BATTERIES", "PILES")),
    ]
    assert (
        with_files(IPC, tmp_path, archive_of(dict(members[::order]))).title("H01M") == "BATTERIES"
    )
    assert with_files(IPC, tmp_path, archive_of(dict(members[1:]))).title("H01M") == "PILES"


@pytest.mark.parametrize(
    "text",
    [CPC_TITLES, CPC_XML, "Y\t\tNEW\nY02A\t\tCLIMATE\n", "H01M2004/021,Porous"],
    ids=range(4),
)
def test_the_cpcs_files_are_never_taken_for_the_ipcs(tmp_path, text):
    with pytest.raises(SettingsError, match=r"is the CPC's.*schemes\.cpc\.files"):
        with_files(IPC, tmp_path, text)


@pytest.mark.parametrize(
    "table",
    [
        "H01M,Cells\nF04D,Pumps",
        "sep=;\nH01M;Cells\nF04D;Pumps\n",
        "Units of 2025,,\n\nUnit,Head,CPC\nCells,Ada,H01M\nPumps,Bo,F04D\n",
        "Abteilung;Klasse\nCells;H01M\nPumps;F04D\n",
        "Units of 2025\nH01M\tCells\nF04D\tPumps\n",
    ],
)
def test_a_unit_table_reads_the_same_however_it_is_laid_out(tmp_path, table):
    assert read_units(CPC, written(tmp_path, table)).listed == {"H01M": "Cells", "F04D": "Pumps"}


def test_the_nearest_listed_ancestor_names_the_unit(tmp_path):
    cpc = with_files(CPC, tmp_path, CPC_TITLES)
    table = "Class,Unit\nH,Power\nH01M 10/00,Cells\nH01M10/058,組立\n"
    units = read_units(cpc, written(tmp_path, table))
    labels = "H01M10/06", "H01M10/065", "H01M10/00", "H02J7/00", "F04D29/12"
    assert [units.of(cpc, each) for each in labels] == ["組立", "Cells", "Cells", "Power", None]


@pytest.mark.parametrize("row", ["F04D", "F04D,", "pumps,Pumps", "H01M,Other", "F04D,Big, small"])
def test_a_malformed_unit_table_is_refused_with_its_name_and_line(tmp_path, row):
    with pytest.raises(SettingsError, match=r"units\.csv, line 2"):
        read_units(CPC, written(tmp_path, f"H01M,Cells\n{row}\n", "units.csv"))


def test_the_real_title_list_and_scheme_xml_agree(shared, tmp_path):
    folder = shared / "data/schemes"
    with zipfile.ZipFile(folder / "cpc-titles.zip") as archive:
        listed = with_files(CPC, tmp_path, archive.read("cpc-section-A_20250501.txt"))
    nested = replace(CPC, edition=read_edition(CPC, [folder / "cpc-scheme-A01L.xml"]))
    labels = ["A01L", *nested.labels("subgroup")]
    assert len(labels) == 19
    for label in labels:
        assert (nested.path(label), nested.title(label)) == (
            listed.path(label),
            listed.title(label),
        )
