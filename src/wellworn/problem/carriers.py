"""Which vehicle each open stop of a day under way is bound to, because its goods are there or its trip has begun."""

from collections.abc import Mapping

from wellworn.problem.fleet import Progress
from wellworn.problem.instance import Instance


def carriers_of(day: Instance, under_way: Mapping[int, Progress]) -> dict[int, int]:
    """By stop, a key of `under_way`. A broken vehicle is bound only to goods, and keeps them until they are fetched."""
    served = {stop for progress in under_way.values() for stop in progress.served}
    carriers = _by_their_routes(day, under_way)
    open_pairs = {delivery: pickup for delivery, pickup in day.pickups.items() if pickup not in served}
    for delivery, pickup in open_pairs.items():  # It goes where its pickup goes.
        carriers.pop(delivery, None)
        if pickup in carriers:
            carriers[delivery] = carriers[pickup]
    without_goods = {*open_pairs, *open_pairs.values(), *(day.needs_no_goods.keys() - day.pickups.keys())}
    return {
        stop: vehicle
        for stop, vehicle in carriers.items()
        if stop not in served and not (under_way[vehicle].is_broken and stop in without_goods)
    }


def _by_their_routes(day: Instance, under_way: Mapping[int, Progress]) -> dict[int, int]:
    """Each kind of evidence overrules the ones before it."""
    server_of = {stop: vehicle for vehicle, progress in under_way.items() for stop in progress.served}
    picked_up = {delivery: server_of[pickup] for delivery, pickup in day.pickups.items() if pickup in server_of}
    return {
        **picked_up,
        **{stop: vehicle for vehicle, progress in under_way.items() for stop in progress.present_trip},
        **{stop: vehicle for stop, vehicle in picked_up.items() if not under_way[vehicle].is_broken},
        **{stop: vehicle for vehicle, progress in under_way.items() for stop in progress.stranded},
        **{stop: vehicle for vehicle, progress in under_way.items() for stop in progress.fetched},
    }
