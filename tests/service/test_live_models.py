import pytest

from tests.support.servers import wait_for
from tests.support.service import running_service, solve_request
from tests.support.stores import learn, quick_settings, seed_small, spec, stored_file, version_row
from wellworn.errors import GoneError
from wellworn.problem.request import parse_request
from wellworn_service.context import Service
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.live_models import LiveModels
from wellworn_service.settings import ServiceSettings


def versions(models):
    return {problem: served.version for problem, served in models.served.items()}


def test_an_unreadable_checkpoint_keeps_the_old_model_until_it_is_mended(store, caplog):
    models = LiveModels(store)
    models.refresh()
    learn(store, spec("north"))
    learn(store, spec("south", problem="tsp"))
    file = stored_file(store, version_row(store, 3).model_file)
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    models.refresh()
    models.refresh()
    assert versions(models) == {"cvrp": 1, "tsp": 4}
    assert caplog.text.count("cannot follow") == 1

    file.write_bytes(whole)
    models.refresh()
    assert versions(models) == {"cvrp": 3, "tsp": 4}


def test_a_version_that_was_served_before_is_gone_once_it_is_pruned(tmp_path):
    day = {"depot": {"x": 0, "y": 0}, "stops": [{"x": 1, "y": 1}], "capacity": 1, "options": {"model_version": 3}}
    with seed_small(quick_settings(tmp_path, keep_versions=1)) as store:
        service = Service(ServiceSettings(data_dir=tmp_path / "data"), store, wake=lambda: None)
        service.models.refresh()
        learn(store, spec("first"))
        assert RequestSolver(service).solve(parse_request(day)).model_version == 3
        learn(store, spec("second"))
        learn(store, spec("third"))
        store.tidy()
        with pytest.raises(GoneError):
            RequestSolver(service).solve(parse_request(day))


def test_a_live_version_whose_files_are_gone_is_reported_while_it_is_still_served(store, tmp_path):
    learn(store, spec("north"))
    file = stored_file(store, version_row(store, 3).model_file)
    with running_service(tmp_path) as service:
        assert service.metric("wellworn_missing_files") == 0
        file.rename(tmp_path / "lost")
        wait_for(lambda: service.metric("wellworn_missing_files", problem="cvrp") == 1)
        assert service.http.get("/models").json()["missing_files"] == [file.name]
        assert service.log().count(file.name) == 1
        assert service.http.post("/solve", json=solve_request()).json()["model_version"] == 3
        (tmp_path / "lost").rename(file)
        wait_for(lambda: service.metric("wellworn_missing_files") == 0)
