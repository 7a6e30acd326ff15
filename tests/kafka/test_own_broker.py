"""TLS, SASL, ACLs, a topic policy and outages, on a broker that these tests may kill."""

import os
import re
import subprocess
from pathlib import Path

import httpx
import pytest
from kafka import admin as acls

from daemon.config.kafka import Topics as DefaultTopics
from scripts.broker import Broker, free_port, jars
from scripts.harness import Daemon, Topics
from scripts.synthetic import corpus
from tests.conftest import ROOT, require_kafka, tool
from tests.kafka.conftest import answered, ids, noise, reopen_outbox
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
    names = "office", "run", "featurize", "publish"
    accounts = " ".join(f'user_{name}="{PASSWORD}"' for name in names)
    plain = f"{_LOGIN}.plain.PlainLoginModule required {accounts};"
    javac = "java", "--module", "jdk.compiler/com.sun.tools.javac.Main", "-proc:none"
    policy = Path(__file__).with_name("ManagedPolicy.java")
    (api,) = jars().glob("kafka-clients-*.jar")
    subprocess.run([*javac, "-cp", api, "-d", folder, policy], check=True)
    properties = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:office;User:CN=test",
        "create.topic.policy.class.name": policy.stem,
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
    with Broker(None, ports, properties, format_options=users, plugins=[folder]) as broker:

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


def documented_acls(topics):
    """Return the table in docs/kafka.md, for these topics and a user named for each command."""
    own_names = {default: topics.names[role] for role, default in DefaultTopics()}
    table = (ROOT / "docs/kafka.md").read_text().split("## ACLs")[1].split("\n## ")[0]
    return [
        acls.ACL(
            f"User:{user}",
            "*",
            acls.ACLOperation[operation.upper()],
            acls.ACLPermissionType.ALLOW,
            acls.ResourcePattern(
                acls.ResourceType[kind.upper().replace(" ", "_")],
                own_names.get(name) or name.replace("patentd", topics.group).rstrip("*"),
                acls.ACLResourcePatternType["PREFIXED" if name.endswith("*") else "LITERAL"],
            ),
        )
        for user, operation, kind, names in re.findall(
            r"^\| `(\w+)` \| (\w+) \| ([\w ]+) \| (.+?) \|", table, re.M
        )
        for name in re.findall("`(.+?)`", names)
    ]


def test_the_documented_acls_suffice_and_limits_are_learned_from_refusals(cli, office, own, run):
    topics, records = Topics(own.address), corpus(300)
    for role in ("featurized", "dead_letters"):
        topics.replace(role, limit=60_000)
    topics.replace("patents", limit=1_000_000)

    def as_user(name):
        sasl = "sasl.mechanism=PLAIN", f"sasl.username={name}", f"sasl.password={PASSWORD}"
        return own.secured("SASL_SSL", *sasl)

    file = office.file([patent("large", description="cell " * 100_000), *records])
    error = cli("publish", file, *topics.settings, *as_user("publish"), status=1).err
    assert "ACLs" in error and topics.group in error
    with topics.admin() as admin:
        assert not admin.create_acls(documented_acls(topics))["failed"]
    learner = *as_user("run"), "--set=kafka.use_featurized=true", "--set=http.write=true"
    with run(topics, *learner) as daemon:
        daemon.wait_ready()
        cli("publish", file, *topics.settings, *as_user("publish"))
        topics.send("labels", [noise(100_000).encode()])
        with Daemon("featurize", *topics.settings, *as_user("featurize")):
            assert answered(topics, 301) == sorted(["large", *ids(records)])
            assert topics.read("dead_letters", 1)[0]["original_base64"] is None
        refused = records[0] | {"id": "refused", "description": "cell " * 300_000}
        for record, status in ((refused, 413), (records[0], 202)):
            sent = httpx.post(f"{daemon.url}/v1/patents", json=record, trust_env=False, timeout=60)
            assert sent.status_code == status
        assert b"refused" not in {each.key for each in topics.records("labels")}
        assert daemon.stop() == 0
    reopen_outbox(office, topics)
    office("seek", "committed", *topics.settings, *learner)
    with run(topics, *learner) as daemon:
        daemon.wait_ready()
        assert daemon.stop() == 0
    assert (len(answered(topics, 0)), len(topics.read("dead_letters"))) == (301, 1)


def test_topics_are_created_as_large_as_a_managed_service_allows(cli, office, own):
    topics, file = Topics(own.address), office.file([patent("a", description="cell " * 2_000_000)])
    name = topics.names["patents"]
    for plan, cause in (("capped", "takes 8,388,"), ("closed", "not on this plan")):
        topics.names["patents"] = f"{name}-{plan}"
        error = cli("publish", file, *topics.settings, status=1).err
        assert cause in error and f"{name}-{plan}" in error
    topics.names["patents"] = f"{name}-fixed"
    cli("publish", file, *topics.settings)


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
