"""Seeded requests in VROOM's format, which between them use every field of its solving mode."""

import numpy as np

FEATURES = (
    "amounts",
    "shipments",
    "windows",
    "breaks",
    "skills",
    "priorities",
    "setups",
    "types",
    "profiles",
    "cost_matrices",
    "distances",
    "costs",
    "open_routes",
    "speed_factors",
    "limits",
    "descriptions",
)
HOUR = 3600
TYPES = ("senior", "trainee")


def random_vroom_request(seed, tasks, chance=0.6):
    """Each of `FEATURES` is used with this `chance`. Fleets run from roomy to too small."""
    rng = np.random.default_rng(seed)
    features = {feature for feature in FEATURES if rng.random() < chance}
    return _Maker(rng, features, tasks).request()


class _Maker:
    def __init__(self, rng, features, tasks):
        self.rng, self.features, self.tasks = rng, features, tasks
        self.depots = self.whole(1, 3)
        self.points = rng.random((self.depots + max(2, round(0.85 * tasks)), 2))
        self.dimensions = self.whole(1, 3) if "amounts" in features else 0
        self.morning = int(rng.choice([0, 8 * HOUR, 1_790_000_000]))
        self.profiles = ["car", "bike"] if "profiles" in features else ["car"]
        self.tolled = self.profiles[-1] if "cost_matrices" in features else None

    def request(self):
        pairs = self.whole(1, self.tasks // 2) if "shipments" in self.features else 0
        vehicles = max(1, round(self.tasks / self.rng.uniform(7, 22)))
        return {
            "vehicles": [self.vehicle(number) for number in range(1, vehicles + 1)],
            "jobs": [self.job(number) for number in range(self.tasks - 2 * pairs)],
            "shipments": [self.shipment(number) for number in range(pairs)],
            "matrices": {profile: self.matrices(profile) for profile in self.profiles},
        }

    def whole(self, least, most):
        return int(self.rng.integers(least, most, endpoint=True))

    def uses(self, feature, share=1.0):
        return feature in self.features and self.rng.random() < share

    def amounts(self, least, most):
        return [self.whole(least, most) for _ in range(self.dimensions)]

    def matrices(self, profile):
        """One-way streets make them uneven, and here and there a detour is shorter than the direct leg."""
        straight = np.linalg.norm(self.points[:, None] - self.points, axis=2)
        metres = 20_000 * straight * self.rng.uniform(1.1, 1.4, straight.shape)
        seconds = metres / (11 if profile == "car" else 7) * self.rng.uniform(0.9, 1.1, straight.shape)
        tables = {"durations": seconds}
        if "distances" in self.features:
            tables["distances"] = metres
        if profile == self.tolled:
            tables["costs"] = seconds * self.rng.uniform(0.7, 1.5, straight.shape)
        return {name: table.round().astype(int).tolist() for name, table in tables.items()}

    def place(self, field, index):
        fields = {f"{field}_index": index}
        if "descriptions" in self.features:
            fields[field] = (np.array([4.3, 51.1]) + 0.2 * self.points[index]).round(5).tolist()
        return fields

    def task(self, number, earliest=0):
        task = {"id": number, "service": self.whole(0, 900)}
        task |= self.place("location", self.whole(self.depots - 1, len(self.points) - 1))
        if self.uses("windows", 0.7):
            task["time_windows"] = self.windows(earliest + self.whole(0, 5 * HOUR), self.whole(1, 3))
        if self.uses("setups", 0.6):
            task["setup"] = self.whole(0, 400)
        for field in "service_per_type", "setup_per_type":
            if self.uses("types", 0.5):
                task[field] = {name: self.whole(0, 900) for name in TYPES[: self.whole(1, 2)]}
        if self.uses("descriptions", 0.5):
            task["description"] = f"Café «{number}»"
        return task

    def windows(self, opens, count):
        windows = []
        for _ in range(count):
            closes = opens + self.whole(HOUR // 2, 3 * HOUR // count)
            windows.append([self.morning + opens, self.morning + closes])
            opens = closes + self.whole(HOUR // 4, 2 * HOUR)
        return windows

    def order(self):
        fields = {}
        if self.uses("skills", 0.3):
            fields["skills"] = self.rng.choice(4, self.whole(1, 2), replace=False).tolist()
        if self.uses("priorities", 0.4):
            fields["priority"] = int(self.rng.choice([1, 2, 5, 10, 50, 100]))
        return fields

    def job(self, number):
        job = self.task(number) | self.order()
        for field, share in ("delivery", 0.8), ("pickup", 0.3):
            if self.uses("amounts", share):
                job[field] = self.amounts(0, 9)
        return job

    def shipment(self, number):
        shipment = {"pickup": self.task(number), "delivery": self.task(number, earliest=2 * HOUR)} | self.order()
        if self.uses("amounts", 0.9):
            shipment["amount"] = self.amounts(0, 15)
        return shipment

    def vehicle(self, number):
        vehicle = {"id": number, "profile": str(self.rng.choice(self.profiles))}
        sides = [str(self.rng.choice(["start", "end"]))] if self.uses("open_routes", 0.5) else ["start", "end"]
        for side in sides:
            vehicle |= self.place(side, self.whole(0, self.depots - 1))
        if self.uses("amounts"):
            vehicle["capacity"] = self.amounts(40, 110)
        if self.uses("windows", 0.9) or self.uses("breaks"):
            opens = self.morning + self.whole(0, 2 * HOUR)
            vehicle["time_window"] = [opens, opens + self.whole(7 * HOUR, 11 * HOUR)]
        if self.uses("breaks", 0.8):
            vehicle["breaks"] = [self.rest(position) for position in range(self.whole(1, 2))]
        if self.uses("skills", 0.9):
            vehicle["skills"] = self.rng.choice(4, self.whole(2, 4), replace=False).tolist()
        if self.uses("types", 0.8):
            vehicle["type"] = str(self.rng.choice(TYPES))
        if self.uses("speed_factors", 0.7):
            vehicle["speed_factor"] = self.whole(60, 170) / 100
        if self.uses("descriptions", 0.5):
            vehicle["description"] = f"Van {number}"
        if self.uses("costs"):
            vehicle["costs"] = self.costs(vehicle["profile"])
        return vehicle | self.limits()

    def rest(self, position):
        """Both fit into every shift."""
        opens = self.morning + (3 + 2 * position) * HOUR + self.whole(0, HOUR // 2)
        windows = [[opens, opens + self.whole(0, HOUR // 2)], [opens + 2400, opens + HOUR]][: self.whole(1, 2)]
        rest = {"id": position, "service": self.whole(300, 1800), "time_windows": windows}
        if self.uses("amounts", 0.4):
            rest["max_load"] = self.amounts(15, 70)
        if self.uses("descriptions", 0.5):
            rest["description"] = "Lunch"
        return rest

    def costs(self, profile):
        costs = {"fixed": self.whole(0, 6000)}
        if profile != self.tolled:
            costs["per_hour"] = self.whole(1800, 5400)
        if self.uses("distances", 0.6):
            costs["per_km"] = self.whole(0, 120)
        if self.uses("costs", 0.5):
            costs["per_task_hour"] = self.whole(0, 3600)
        return costs

    def limits(self):
        limits = {}
        if self.uses("limits", 0.4):
            limits["max_tasks"] = self.whole(6, 25)
        if self.uses("limits", 0.4):
            limits["max_travel_time"] = self.whole(2 * HOUR, 5 * HOUR)
        if self.uses("limits", 0.4) and "distances" in self.features:
            limits["max_distance"] = self.whole(60_000, 180_000)
        return limits


def small_vroom_request(**fields):
    """One van and two jobs. Its best route is 0, 1, 2, 0, in 1,880 s."""
    return {
        "vehicles": [{"id": 1, "start_index": 0, "end_index": 0, "capacity": [4]}],
        "jobs": [{"id": 7, "location_index": 1, "service": 300, "delivery": [1]}, {"id": 8, "location_index": 2}],
        "matrices": {"car": {"durations": [[0, 600, 900], [620, 0, 400], [880, 420, 0]]}},
    } | fields
