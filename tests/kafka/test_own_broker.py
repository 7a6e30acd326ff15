"""TLS, SASL and outages, on a broker that these tests may kill."""

import os
import subprocess

import pytest

from scripts.broker import Broker, free_port
from scripts.harness import Topics
from scripts.synthetic import corpus
from tests.conftest import require_kafka, tool
from tests.kafka.conftest import answered, ids
from tests.office import patent

pytestmark = pytest.mark.xdist_group("own_broker")
PASSWORD = "correct-horse-7"
_LOGIN = "org.apache.kafka.common.security"


def certificate(folder, name):
    options = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext"
    files = "-keyout", f"{name}.key", "-out", f"{name}.pem"
    command = [tool("openssl"), *options.split(), "subjectAltName=IP:127.0.0.1", *files]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem", folder / f"{name}.key"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    require_kafka()
    folder = tmp_path_factory.mktemp("keys")
    (server, server_key), (client, client_key) = (certificate(folder, n) for n in ("a", "b"))
    (folder / "store.pem").write_text(server_key.read_text() + server.read_text())
    (folder / "password").write_text(PASSWORD + "\n")
    ports = {"SSL": free_port(), "SASL_SSL": free_port()}
    scram = f"{_LOGIN}.scram.ScramLoginModule required;"
    plain = f'{_LOGIN}.plain.PlainLoginModule required user_office="{PASSWORD}";'
    properties = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": folder / "store.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": client,
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": plain,
        "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": scram,
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": scram,
    }
    users = [f"--add-scram=SCRAM-SHA-{n}=[name=office,password={PASSWORD}]" for n in (256, 512)]
    with Broker(listeners=ports, properties=properties, format_options=users) as broker:

        def secured(protocol, *more):
            address = f"bootstrap_servers=127.0.0.1:{ports[protocol]}"
            settings = address, f"security_protocol={protocol}", f"tls.ca_file={server}", *more
            return [f"--set=kafka.{each}" for each in settings]

        broker.secured, broker.client = secured, (client, client_key)
        broker.password_file = folder / "password"
        yield broker


def test_each_mechanism_publishes_and_the_daemon_runs_on_scram(cli, office, own, run):
    topics = Topics(own.address)
    from_file = "sasl.username=office", f"sasl.password_file={own.password_file}"
    ways = {
        name: own.secured("SASL_SSL", f"sasl.mechanism={name}", *from_file)
        for name in ("PLAIN", "SCRAM-SHA-256")
    }
    ways["mutual"] = own.secured("SSL", *map("tls.{}_file={}".format, ("cert", "key"), own.client))
    for name, settings in ways.items():
        cli("publish", office.file([patent(name)]), *topics.settings, *settings)
    environment = os.environ | {"PATENTD_KAFKA__SASL__PASSWORD": PASSWORD}
    settings = own.secured("SASL_SSL", "sasl.username=office")
    with run(topics, *settings, "--set=log.level=debug", env=environment) as daemon:
        assert answered(topics, 3) == sorted(ways)
        assert daemon.stop() == 0
    assert PASSWORD not in daemon.log and not office.holds(PASSWORD)


@pytest.mark.parametrize("wrong", ["password", "certificate"])
def test_a_refused_connection_names_its_cause(cli, office, own, wrong):
    changed = "sasl.password=hunter2" if wrong == "password" else f"tls.ca_file={own.client[0]}"
    settings = own.secured("SASL_SSL", "sasl.username=office", f"sasl.password={PASSWORD}", changed)
    error = cli("publish", office.file(corpus(1)), *settings, status=1).err
    assert ("uthentication" if wrong == "password" else "certificate verify failed") in error
    assert "hunter2" not in error and PASSWORD not in error


def test_work_resumes_by_itself_after_the_broker_was_down(office, own, run):
    topics, records = Topics(own.address, partitions=2), corpus(4000)
    topics.send("patents", records[:3000])
    with run(topics) as daemon:
        daemon.wait_for(patents=1)
        own.kill()
        try:
            daemon.until(lambda: daemon.get("/readyz")[0] == 503)
            assert daemon.get("/healthz")[0] == 200
        finally:
            own.start()
        topics.send("patents", records[3000:])
        assert answered(topics, 4000) == ids(records)
        daemon.wait_ready()
        office("verify")
