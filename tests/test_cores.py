import pytest

from wellworn import cores


def test_a_claim_gets_the_cores_that_others_leave_and_always_one(monkeypatch):
    monkeypatch.setattr(cores, "CORES", 4)
    with cores.claim(3) as first, cores.claim(3) as second, cores.claim(0) as third:
        assert (first, second, third) == (3, 1, 1)
    with pytest.raises(RuntimeError), cores.claim(4):
        raise RuntimeError
    with cores.claim(9) as all_of_them:
        assert all_of_them == 4
