"""A read-only installation for an unprivileged user, made without fetching its dependencies."""

import functools
import os
import pwd
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from numba.core.caching import UserWideCacheLocator
from packaging.requirements import Requirement

from daemon.demo import EXAMPLES
from scripts.harness import patentd
from tests.conftest import ROOT, missing
from tests.deploy.programs import run

_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"


def unprivileged():
    """Return the options that start a process as a user other than root."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def install(source, folder):
    """Install into a new environment, and return its site-packages."""
    pythons = os.path.realpath(sys.executable), f"/usr/bin/{_PYTHON}"
    python = next(filter(_is_readable, pythons), None) or missing(f"only root can run {_PYTHON}")
    run(python, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder, "install", "--no-deps", source)
    packages = folder / "lib" / _PYTHON / "site-packages"
    _borrow_dependencies(packages)
    run("chmod", "-R", "a+rX,a-w", folder)
    return packages


def borrow_kernels(packages, cache, but):
    """Fill a Numba cache from the checkout's, which saves a minute of compiling."""
    _compile_in_the_checkout()
    for compiled in (ROOT / "learners").rglob("__pycache__/*.nb?"):
        if not compiled.name.startswith(but):
            module = packages / compiled.parent.parent.relative_to(ROOT) / "any.py"
            folder = cache / UserWideCacheLocator.get_suitable_cache_subpath(str(module))
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(compiled, folder)


@functools.cache
def _compile_in_the_checkout():
    patentd("replay", EXAMPLES)


def _is_readable(path):
    return subprocess.run(["test", "-r", path], **unprivileged()).returncode == 0


def _borrow_dependencies(packages):
    """Only the declared ones, so that an import of a development package fails."""
    ours = Path(sysconfig.get_path("purelib"))
    readable = _is_readable(ours)
    names = {file.parts[0] for each in _required("patentd") for file in distribution(each).files}
    for name in names - {"..", "__pycache__"}:
        if readable:
            (packages / name).symlink_to(ours / name)
        else:
            (shutil.copytree if (ours / name).is_dir() else shutil.copy)(
                ours / name, packages / name
            )


def _required(root):
    found, pending = set(), [(root, "")]
    while pending:
        name, extra = pending.pop()
        for needed in map(Requirement, distribution(name).requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                new = {(needed.name, each) for each in ("", *needed.extras)} - found
                found |= new
                pending += new
    return {name for name, _ in found}
