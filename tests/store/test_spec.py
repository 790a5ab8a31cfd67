import pytest

from wellworn.errors import InputError
from wellworn.store.spec import GeneratorSpec, TaskSpec

RING = GeneratorSpec("cvrp", "ring", 20)


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"name": " "}, "name"),
        ({"name": "n" * 101}, "name"),
        ({"name": "nul\0"}, "name"),
        ({"name": "half \ud83d"}, "name"),
        ({"name": "base-north"}, "name"),
        ({"seconds": 0}, "budget.seconds"),
        ({"seconds": float("nan")}, "budget.seconds"),
        ({"seconds": 1e9}, "budget.seconds"),
        ({"method": "restart"}, "method"),
        ({"generator": None}, "instances"),
        ({"instances": ["a1"]}, "instances"),
        ({"generator": GeneratorSpec("vrptw", "ring", 20)}, "generator.problem"),
        ({"generator": GeneratorSpec("tsp", "spiral", 20)}, "generator.distribution"),
        ({"generator": GeneratorSpec("tsp", "ring", 1)}, "generator.size"),
        ({"generator": GeneratorSpec("tsp", "ring", 10**6)}, "generator.size"),
    ],
)
def test_a_fault_names_its_field(changes, field):
    with pytest.raises(InputError) as raised:
        TaskSpec(**{"name": "north", "generator": RING, **changes})
    assert [fault.field for fault in raised.value.faults] == [field]
