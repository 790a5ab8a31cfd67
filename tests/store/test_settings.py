import pytest

from wellworn.errors import InputError
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("WELLWORN_KEEP_VERSIONS", "0"),
        ("WELLWORN_GATE_TOLERANCE", "nan"),
        ("WELLWORN_DEVICE", "gpu"),
        ("WELLWORN_REDIS_URL", "localhost:6379"),
        ("WELLWORN_REDIS_URL", "redis://127.0.0.1:port"),
        ("WELLWORN_DATABASE_URL", "not a url"),
        ("WELLWORN_DATABASE_URL", "nosuchdatabase://"),
        ("WELLWORN_DATABASE_URL", "sqlite://"),
        ("WELLWORN_CHECKPOINT_URL", "nosuchstore://bucket"),
        ("WELLWORN_DATA_DIR", __file__),
    ],
)
def test_a_bad_variable_is_named(variable, value, monkeypatch, tmp_path):
    monkeypatch.setenv("WELLWORN_DATA_DIR", str(tmp_path))
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=variable):
        Store.open(StoreSettings.load())


def test_an_empty_variable_counts_as_unset(monkeypatch):
    monkeypatch.setenv("WELLWORN_REDIS_URL", "")
    assert StoreSettings.load().redis_url is None


def test_a_home_folder_is_expanded(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert StoreSettings.load(data_dir="~/routes").data_dir == tmp_path / "routes"


def test_passwords_stay_out_of_the_repr():
    assert "hunter2" not in repr(
        StoreSettings(database_url="postgresql://me:hunter2@db", redis_url="redis://:hunter2@r")
    )
