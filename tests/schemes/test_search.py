import pytest

from daemon.schemes import OFFICIAL, OwnScheme
from daemon.schemes.search import search
from tests.schemes.samples import CPC_TITLES, with_files


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("battery", ["H01M"]),
        ("PUMPS", ["F04D", "F04D29"]),
        ("cell", ["H01M10/052", "H01M10"]),
        ("wind, batteries", ["H01M10/06"]),
        ("winding pumps", []),
        ("ink", []),
        ("(.*", []),
    ],
)
def test_words_are_found_in_a_title_and_its_ancestors(tmp_path, query, expected):
    assert search(with_files(OFFICIAL["cpc"], tmp_path, CPC_TITLES), query, 10) == expected


def test_an_own_scheme_is_searched_by_its_labels_in_any_script(tmp_path):
    tech = with_files(OwnScheme("tech"), tmp_path, "全固体電池,\nÉnergie,\nX,二次電池\n")
    assert search(tech, "電池", 10) == ["全固体電池", "X"]
    assert search(tech, "énergie", 10) == ["Énergie"]
