import pytest

from daemon.config import Settings, load_settings
from daemon.runtime.errors import SettingsError
from tests.conftest import ROOT


def test_the_commented_file_spells_out_the_defaults():
    assert load_settings(ROOT / "config.yaml").model_dump() == Settings().model_dump()


def test_later_layers_win(tmp_path, monkeypatch):
    file = tmp_path / "config.yaml"
    file.write_text("http: {port: 1}\noutput: {top: 1}\nkafka: {group_id: file}\n")
    monkeypatch.setenv("PATENTD_OUTPUT__TOP", "2")
    monkeypatch.setenv("PATENTD_KAFKA__GROUP_ID", "environment")
    monkeypatch.setenv("PATENTD_KAFKA__BOOTSTRAP_SERVERS", "a:1, b:2")
    monkeypatch.setenv("PATENTD_SERVICE_PORT", "9464")
    monkeypatch.setenv("PATENTD_HTTP_PORT", "tcp://set-by-kubernetes:9464")
    settings = load_settings(file, ["kafka.group_id=007"])
    assert (settings.http.port, settings.output.top, settings.kafka.group_id) == (1, 2, "007")
    assert settings.kafka.bootstrap_servers == ("a:1", "b:2")


def test_a_variable_that_lacks_its_double_underscore_is_refused(monkeypatch):
    monkeypatch.setenv("PATENTD_KAFKA_BOOTSTRAP_SERVERS", "a:1")
    with pytest.raises(SettingsError, match="as in PATENTD_KAFKA__BOOTSTRAP_SERVERS"):
        load_settings()


def test_one_key_of_a_task_changes_and_the_rest_stays():
    tasks = load_settings(overrides=["tasks.cpc.learners=[mtc, arow]", "tasks.fi=null"]).tasks
    assert (tasks["cpc"].served, tasks["cpc"].level) == ("mtc", "subclass")
    assert list(tasks) == ["ipc", "cpc", "ipc_ja", "fterm"]


@pytest.mark.parametrize(
    ("override", "named"),
    [
        ("kafka.topic=x", "kafka.topic: unknown setting"),
        ("tasks.cpc.levl=group", "tasks.cpc.levl: unknown setting"),
        ("tasks.cpcc.level=group", "no task 'cpcc'"),
        ("tasks.cpc.level=term", "levels of cpc"),
        ("output.top=0", "output.top"),
        ("output.top", "key.path=value"),
    ],
)
def test_a_wrong_setting_is_named_with_exit_status_2(cli, override, named):
    assert named in cli("run", "--set", override, status=2).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [("http: {}\nhttp: {}\n", "line 2.*twice"), ("http:\n\tport: 1\n", "line 2"), ("- a", "top")],
)
def test_a_broken_file_is_refused_by_its_line(tmp_path, text, cause):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        load_settings(tmp_path / "config.yaml")


def test_a_secret_file_wins_unless_it_is_empty(tmp_path):
    file = tmp_path / "token"
    http = load_settings(overrides=["http.token=inline", f"http.token_file={file}"]).http
    for text, token in (("from file\r\n", "from file"), ("\n", "inline")):
        file.write_text(text)
        assert http.read_token() == token


def test_a_secret_appears_in_no_error():
    with pytest.raises(SettingsError) as caught:
        load_settings(overrides=["kafka.sasl.pasword=hunter2", "kafka.sasl.password=hunter2"])
    assert "hunter2" not in str(caught.value)


def test_the_window_that_states_of_format_2_store_is_dropped():
    assert load_settings(overrides=["tasks.cpc.semantic.patents=7"]).tasks == Settings().tasks
