import sys
from textwrap import dedent

import pytest


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install source text as a distribution with a real entry point, for one test."""
    monkeypatch.syspath_prepend(tmp_path)
    names = []

    def install(name, source):
        (tmp_path / f"{name}.py").write_text("import peermap\n" + dedent(source))
        info = tmp_path / f"{name}-1.2.dist-info"
        info.mkdir(exist_ok=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[peermap]\n{name} = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)  # also clears the import system's caches
        names.append(name)

    yield install
    for name in names:
        sys.modules.pop(name, None)
