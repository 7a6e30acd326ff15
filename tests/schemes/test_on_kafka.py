"""An own scheme between real topics."""

from scripts.harness import Daemon
from tests.office import BATTERY, label, patent
from tests.schemes.samples import written


def test_own_labels_are_learned_and_published_with_their_titles(office, topics, tmp_path):
    tree = written(tmp_path, "電池/Solid,Dry cells\n")
    settings = (
        f"--set=schemes.tech={{separator: /, files: ['{tree}']}}",
        "--set=tasks.tech={scheme: tech, level: full, lang: en, hierarchical: true}",
    )
    topics.send("patents", [patent("a", BATTERY)])
    topics.send("labels", [label("a", "電池/Solid", scheme="tech")])
    with Daemon("run", "--state", office.state, *topics.settings, *settings) as daemon:
        daemon.wait_for(patents=1, labels=1)
        topics.send("patents", [patent("b", BATTERY)])
        answers = {each["id"]: each for each in topics.read("predictions", 2)}
        assert daemon.metric("patentd_unknown_symbols_total", scheme="tech") == 0
    path = answers["b"]["tasks"]["tech"]["path"]
    assert [step["label"] for step in path] == ["電池", "電池/Solid"]
    assert path[-1]["title"] == "Dry cells"
