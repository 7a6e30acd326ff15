import pytest

from tests.readers.documents import JPO_ST36, JPO_ST96, epo, marec, uspto


def test_a_us_grant_has_its_own_labels_main_one_first(read_data):
    assert read_data(uspto()).clean == [
        {
            "id": "US7654321",
            "lang": "en",
            "date": "2010-02-02",
            "kind": "B2",
            "title": "Tea kettle",
            "abstract": "It boils H2O at 100° C.",
            "claims": "1. A kettle with:\na lid.",
            "description": "FIELD\nSee FIG. 1.",
            "applicants": ["Brew Co."],
            "inventors": ["Ada Leaf"],
            "citations": ["US20050012345"],
            "labels": {"ipc": ["A47J27/21", "H05B3/02"], "cpc": ["A47J27/21008", "Y02B40/00"]},
        }
    ]


def test_a_us_application(read_data):
    (record,) = read_data(uspto("20100012345").replace("-grant", "-application")).clean
    assert (record["id"], record["title"]) == ("US20100012345", "Tea kettle")


def test_epo_text_is_taken_in_the_first_wanted_language_that_it_has(read_data):
    body = '<claims lang="de">Ein Kessel.</claims><claims lang="en">A kettle.</claims>'
    assert read_data(epo(body=body)).clean == [
        {
            "id": "EP0512345",
            "lang": "en",
            "date": "2001-01-03",
            "kind": "A1",
            "title": "Tea kettle",
            "claims": "A kettle.",
            "applicants": ["Brau GmbH"],
            "inventors": ["Blatt, Ada"],
            "citations": ["US4123456"],
            "labels": {"ipc": ["A47J27/21"]},
        }
    ]
    (own,) = read_data(epo(body=body), languages=("ja",)).clean
    assert (own["lang"], own["title"], own["claims"]) == ("de", "Teekessel", "Ein Kessel.")


def test_epo_symbols_from_before_2006(read_data):
    ipc = "<B510><B516>7</B516><B511> 7A 47J 27/21 A</B511><B512> 7H 05B 3/02 B</B512></B510>"
    assert read_data(epo(ipc=ipc)).clean[0]["labels"] == {"ipc": ["A47J27/21", "H05B3/02"]}


def test_marec_leaves_out_deleted_and_ecla_symbols(read_data):
    assert read_data(marec()).clean == [
        {
            "id": "EP0512345",
            "lang": "en",
            "date": "2001-01-03",
            "kind": "A1",
            "title": "Tea kettle",
            "inventors": ["Leaf, Ada"],
            "citations": ["US4123456"],
            "labels": {"ipc": ["H05B3/02", "A47J27/21"]},
        }
    ]


@pytest.mark.parametrize("office", [epo, marec])
@pytest.mark.parametrize("folder", ["flat", "EP/000000/51/23/45"])
def test_each_section_comes_from_the_newest_version_with_it(office, folder, tmp_path, read_path):
    filed = '<abstract lang="en">Filed.</abstract><claims lang="en">Broad.</claims>'
    (tmp_path / folder).mkdir(parents=True)
    granted = office("B1", "20040506", '<claims lang="en">Narrow.</claims>')
    (tmp_path / folder / "1.xml").write_text(granted)
    (tmp_path / folder / "2.xml").write_text(office("A1", "20010103", filed))
    (one,) = read_path(tmp_path).clean
    assert (one["date"], one["abstract"], one["claims"]) == ("2004-05-06", "Filed.", "Narrow.")


@pytest.mark.parametrize("gazette", [JPO_ST36, JPO_ST96], ids=["ST.36", "ST.96"])
def test_a_jpo_gazette(gazette, read_data):
    (record,) = read_data(gazette).clean
    assert record.pop("description").startswith("湯を沸かす。")
    assert record == {
        "id": "JP2010012345A",
        "lang": "ja",
        "date": "2010-01-21",
        "kind": "A",
        "title": "湯沸かし器",
        "abstract": "速く沸く。",
        "claims": "蓋を持つ器。",
        "applicants": ["茶器株式会社"],
        "inventors": ["茶山 花子"],
        "citations": ["JPH09012345A"],
        "themes": ["4B055"],
        "labels": {
            "ipc": ["A47J27/21"],
            "fi": ["A47J27/21,101@A", "H05B3/02"],
            "fterm": ["4B055AA34"],
        },
    }
