"""Patents by their number, and labels by symbol, title or tree."""

from tests.engine.desk.conftest import desk_of, ids
from tests.office import PUMP, label, patent
from tests.schemes.samples import CPC_TITLES, written

TYPED = {
    "US8930553": [
        "US 8,930,553 B2",
        "us-8930553",
        "8,930,553",
        "ＵＳ８９３０５５３",
        "U.S. 8 930 553",
    ],
    "EP0546210": ["EP 546 210", "ep0546210b2", "0 546 210"],
    "JP2010111572A": ["特開2010-111572", "JP 2010-111572", "2010-111572"],
    "7000001": ["7,000,001", "US 7,000,001 B1"],
    "Case/24 #1": ["case 24-1", " Case/24 #1 "],
}


def test_a_number_is_found_however_it_is_typed(office):
    office.take([patent(name) for name in (*TYPED, "P-1", "P1")])
    with desk_of(office) as desk:
        for stored, spellings in TYPED.items():
            assert {typed: ids(desk.find(typed)) for typed in spellings} == {
                typed: [stored] for typed in spellings
            }
        assert (ids(desk.find("P1")), ids(desk.find("p 1"))) == (["P1"], ["P-1", "P1"])
        assert desk.find("US8930554") == desk.find("") == desk.find("%") == []


def test_labels_from_examples_stand_beside_the_editions(new_office, tmp_path):
    own = "schemes.tech.separator=/", "tasks.tech={scheme: tech, level: full, lang: en}"
    titles = f"schemes.cpc.files={written(tmp_path, CPC_TITLES)}"
    office = new_office(*own, titles, "tasks.cpc.level=subgroup")
    office.take(
        [patent("a"), label("a", PUMP, "F04D7/02"), label("a", "Fluids/Pumps", scheme="tech")]
    )
    with desk_of(office) as desk:

        def offered(scheme, parent=None, query=None):
            return [each["symbol"] for each in desk.browse(scheme, (), parent, query)["entries"]]

        assert offered("cpc") == [None, None]
        assert offered("cpc", "F04D") == ["F04D29/00", "F04D7/00"]
        assert offered("cpc", "F04D7") == ["F04D7/02"]
        assert offered("cpc", query="lithium cell") == ["H01M10/052"]
        assert offered("cpc", query="h01m 10/05") == ["H01M10/05", "H01M10/052", "H01M10/058"]
        assert offered("tech") == ["(none)", "Fluids"]
        assert offered("tech", query="pump") == ["Fluids/Pumps", "pump"]


def test_every_spelling_opens_the_one_patent(office):
    early = label("US 8,930,553", PUMP)
    office.take([early, patent("US8930553B2"), patent("JP3100101U"), patent("JP3100101B2")])
    with desk_of(office) as desk:
        (stored,) = ids(desk.find("US 8,930,553"))
        assert ids(desk.find("8930553")) == [stored]
        view = desk.view("us 8930553 b1")
        assert (view["id"], view["arrived"], view["confirmed"]) == (stored, True, {"cpc": [PUMP]})
        assert ids(desk.find("JP 3100101 U")) == ["JP3100101U"]
        assert len(desk.find("3100101")) == 2


def test_a_symbol_that_a_patent_carries_is_known_at_any_depth(office):
    office.take([{"id": "a", "title": "車両の衝突防止装置", "labels": {"fi": ["G08G1/16@C"]}}])
    with desk_of(office) as desk:

        def offered(parent=None, query=None):
            entries = desk.browse("fi", (), parent, query)["entries"]
            return [(each["label"], each["new"]) for each in entries]

        assert offered(query="G08G1/16@C") == offered("G08G1/16") == [("G08G1/16@C", False)]
        assert offered(query="G08G1/16@D") == [("G08G1/16@D", True)]
