import pytest

from daemon.readers import xml_files
from tests.readers.documents import JPO_ST36, uspto

FIRST, SECOND, THIRD = (uspto(f"0700000{n}") for n in (1, 2, 3))
LISTING = '<?xml version="1.0"?>\n<sequence-cwu><p>acgt</p></sequence-cwu>\n'


@pytest.mark.parametrize("chunk", [7, 2**18])
def test_a_weekly_file_is_cut_into_documents_wherever_a_read_ends(chunk, read_data, monkeypatch):
    monkeypatch.setattr(xml_files, "CHUNK_BYTES", chunk)
    found = read_data(FIRST + LISTING + SECOND + THIRD)
    assert (found.ids, found.problems) == (["US7000001", "US7000002", "US7000003"], [])


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (SECOND[:900] + "\n", "invalid_xml"),
        (uspto(title="<secret>kettle"), "invalid_xml"),
        (uspto(number=""), "no_id"),
        (uspto(title="secret " * 2000), "too_large"),
    ],
    ids=["cut", "unclosed tag", "no number", "too large"],
)
def test_a_broken_document_is_placed_and_the_rest_is_read(broken, reason, read_data, monkeypatch):
    monkeypatch.setattr(xml_files, "MAX_DOCUMENT_BYTES", 10_000)
    found = read_data(FIRST + broken + THIRD, "week.xml")
    assert (found.ids, found.reasons) == (["US7000001", "US7000003"], [reason])
    assert found.problems[0].where.endswith(f"week.xml:{len(FIRST.splitlines()) + 1}")
    assert "secret" not in found.problems[0].detail


@pytest.mark.parametrize("encoding", ["EUC-JP", "Shift_JIS", "UTF-16"])
def test_the_declared_encoding_is_used(encoding, read_data):
    data = JPO_ST36.replace("UTF-8", encoding).replace("－", "-").encode(encoding)
    assert read_data(data).clean == read_data(JPO_ST36.replace("－", "-")).clean


def test_named_characters_and_a_bare_ampersand_need_no_dtd(read_data):
    assert read_data(uspto(title="&alpha; R&D")).clean[0]["title"] == "α R&D"


def test_an_entity_that_the_document_defines_is_expanded(read_data):
    document = uspto(title="&drink; pot", doctype='[<!ENTITY drink "Tea">]')
    assert read_data(document).clean[0]["title"] == "Tea pot"


@pytest.mark.parametrize("own_entity", ["", '<!ENTITY own "x">'])
@pytest.mark.parametrize(
    "doctype",
    [
        'SYSTEM "{dtd}" [{own}]',
        '[{own}<!ENTITY outside SYSTEM "{text}">]',
        '[{own}<!ENTITY % more SYSTEM "{dtd}"> %more;]',
    ],
)
def test_no_dtd_or_external_entity_is_loaded(doctype, own_entity, tmp_path, read_data):
    dtd, text = tmp_path / "outside.dtd", tmp_path / "outside.txt"
    dtd.write_text('<!ENTITY outside "LOADED">')
    text.write_text("LOADED")
    doctype = doctype.format(dtd=dtd.as_uri(), text=text.as_uri(), own=own_entity)
    found = read_data(uspto(title="Tea &outside;", doctype=doctype))
    assert [record["title"] for record in found.records] == ["Tea"] or found.reasons == [
        "invalid_xml"
    ]


def test_a_dtd_that_is_present_and_broken_has_no_effect(tmp_path, read_data):
    dtd = tmp_path / "broken.dtd"
    dtd.write_text("<!ELEMENT")
    assert read_data(uspto(doctype=f'SYSTEM "{dtd.as_uri()}"')).clean == read_data(uspto()).clean


def test_entity_expansion_is_bounded(read_data):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    found = read_data(uspto(title="&e7;", doctype=f'[<!ENTITY e0 "tea">{entities}]') + THIRD)
    assert (found.ids, found.reasons) == (["US7000003"], ["invalid_xml"])


@pytest.mark.parametrize(
    "title",
    [
        'A <?delete-start id="1"?>wooden <?delete-end?><?insert-start?>steel<?insert-end?> pot',
        "A <b><?delete-start?>wood</b>en &alpha; <i>oak<?delete-end?></i>steel pot",
        'A <DEL-S ID="1"/>wooden<DEL-E ID="1"/> <INS-S/>st<INS-E/>eel pot',
        "A <del>wooden</del> <ins>steel</ins> pot",
        "A <?delete-start?>steel pot",
    ],
)
def test_deleted_text_is_left_out(title, read_data):
    assert read_data(uspto(title=title)).clean[0]["title"] == "A steel pot"
