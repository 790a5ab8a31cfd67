import psutil
import pytest

from tests.support.service import problem, solve_request


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can change a limit of another process")
def test_with_no_room_for_sqlite_the_database_counts_as_down_and_solving_goes_on(service):
    """A process that may write no byte to any file meets what it would on a full disk."""
    process = psutil.Process(service.process.pid)
    family = {each: each.rlimit(psutil.RLIMIT_FSIZE) for each in [process, *process.children(recursive=True)]}
    try:
        for each, (_, hard_limit) in family.items():
            each.rlimit(psutil.RLIMIT_FSIZE, (0, hard_limit))
        assert service.metric("wellworn_database_up") == 0
        assert problem(service.http.post("/models/1/promote"), 503)["code"] == "database_unavailable"
        assert service.answers("/models")
        assert service.http.post("/solve", json=solve_request()).is_success
    finally:
        for each, limits in family.items():
            each.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert service.metric("wellworn_database_up") == 1
