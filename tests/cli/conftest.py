import os

import pytest


@pytest.fixture
def own_folders(tmp_path, monkeypatch):
    """A command that runs in this process gets a data folder and a working folder of its own, and no other setting."""
    settings = [name for name in os.environ if name.startswith("WELLWORN_")]
    for name in settings:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WELLWORN_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
