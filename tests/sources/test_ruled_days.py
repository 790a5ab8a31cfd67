"""Days that are resampled from days with rules."""

import numpy as np
import pytest

from tests.support.random_requests import random_request
from tests.support.ruled_days import HOUR, priced_request, slot_day, slot_request
from wellworn.problem.day import RuledDay, day_from_bytes, day_of
from wellworn.problem.request import parse_request
from wellworn.sources.days import ResampledDays
from wellworn.sources.thinning import MAX_STOPS, district, thinned


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def stops_of(day):
    instance = day.instance
    columns = np.column_stack([instance.geometry.values, instance.loads.demands, instance.services, instance.windows])
    return {(*columns[stop].tolist(), instance.setups.get(stop)) for stop in instance.stops.tolist()}


def vans(day):
    return sum(vehicle.count for vehicle in day.instance.vehicles)


def load_a_van(day):
    return day.instance.loads.demands.sum() / vans(day)


def with_pairs(request):
    for number in range(1, len(request["stops"]), 4):
        request["stops"][number - 1]["demand"], request["stops"][number]["pickup_at"] = 0, number
    return day_of(parse_request(request))


@pytest.mark.parametrize("fleet", [[{"count": 40, "capacity": 30}], [{"capacity": 30, "end": {"x": 1, "y": 1}}] * 40])
def test_a_thinned_day_keeps_its_stops_rules_and_the_tightness_of_its_fleet(fleet, rng):
    day = day_of(parse_request(slot_request(0, size=200) | {"vehicles": fleet}))
    samples = [thinned(day, rng) for _ in range(10)]
    assert all(stops_of(sample) < stops_of(day) for sample in samples)
    assert all(0.9 < load_a_van(sample) / load_a_van(day) <= 1 for sample in samples)
    assert min(map(vans, samples)) <= 33


def test_a_vehicle_like_no_other_stays(rng):
    request = slot_request(0, size=100, vans=20)
    request["vehicles"] += [{"capacity": 60, "skills": ["cold"]}, {"capacity": 60, "start": {"x": 0, "y": 0}}]
    request["stops"][0]["skills"] = ["cold"]
    sample = thinned(day_of(parse_request(request)), rng).instance
    assert [vehicle.count for vehicle in sample.vehicles[1:]] == [1, 1]
    assert len(sample.loads.capacities) == 3


def test_a_district_has_whole_pairs_within_the_size_and_its_share_of_the_fleet(rng):
    day = with_pairs(slot_request(0, size=2000, vans=200))
    part = district(day, rng)
    assert MAX_STOPS - 1 <= part.size <= MAX_STOPS
    assert len(part.instance.pickups) == pytest.approx(250, abs=40)
    assert vans(part) == pytest.approx(100, abs=6)


def test_a_pooled_day_has_whole_stops_of_several_days_and_the_fleet_of_one(rng):
    requests = [slot_request(seed, window=HOUR + seed, service=60 + seed) for seed in range(6)]
    for seed, request in enumerate(requests):
        request["stops"][seed]["setup"] = 10 + seed
    days = [day_of(parse_request(request)) for request in requests]
    known = set().union(*map(stops_of, days))
    source = ResampledDays(days)
    for sample in (source.sample(rng) for _ in range(10)):
        assert len(stops_of(sample)) == sample.size == 40
        assert stops_of(sample) <= known
        assert sum(bool(stops_of(sample) & stops_of(day)) for day in days) > 1
        assert vans(sample) == 5


def test_pairs_stay_on_their_own_day(rng):
    days = [with_pairs(slot_request(seed)) for seed in range(4)]

    def pairs(day):
        places = day.instance.geometry.values
        return {(*places[delivery], *places[pickup]) for delivery, pickup in day.instance.pickups.items()}

    assert pairs(ResampledDays(days).sample(rng)) in [pairs(day) for day in days]


def test_days_of_different_dates_are_not_mixed(rng):
    source = ResampledDays([slot_day(seed, opening=1_790_000_000 + 24 * HOUR * seed) for seed in range(5)])
    assert all(np.ptp(source.sample(rng).instance.windows[1:]) <= 7 * HOUR for _ in range(10))


def test_samples_of_any_days_are_consistent(rng):
    days = [day_of(parse_request(random_request(seed, 12, operation=True))) for seed in range(60)]
    for day in (day for day in days if isinstance(day, RuledDay)):
        sample = ResampledDays([day, day.take(range(1, 9))]).sample(rng)
        instance = sample.instance
        assert day_from_bytes(sample.to_bytes()).key == sample.key
        assert len(instance.loads.capacities) == len(instance.vehicles)
        assert all(vehicle.count >= 1 for vehicle in instance.vehicles)
        assert {*instance.pickups, *instance.pickups.values(), *instance.skills} <= set(instance.ids)


def test_resampled_days_keep_their_prices_their_depots_and_their_traffic(rng):
    days = [day_from_bytes(day_of(parse_request(priced_request(seed))).to_bytes()) for seed in range(4)]
    source = ResampledDays(days)
    for sample in (source.sample(rng).instance for _ in range(10)):
        (van,) = sample.vehicles
        assert (van.min_paid, van.overtime_cost, sample.options.move_cost) == (2 * HOUR, 2, 500)
        assert (sample.geometry.values[van.depot].tolist(), sample.traffic[0]) == ([4000, 4000], (8 * HOUR, 1.4))
        assert set(sample.skip_costs.values()) == {1500}
