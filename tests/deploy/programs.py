"""Run the outside programs that judge the deployment."""

import subprocess
from contextlib import contextmanager

from tests.conftest import ROOT, tool

DEPLOY = ROOT / "deploy"


def run(program, *arguments, ok=True, **options):
    command = [tool(str(program)), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert (result.returncode == 0) == ok, result.stdout + result.stderr
    return result


@contextmanager
def server(program, *arguments, log):
    with log.open("w") as output:
        process = subprocess.Popen([tool(program), *arguments], stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
