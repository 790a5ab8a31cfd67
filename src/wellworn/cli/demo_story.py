"""What the demo plays and prints. It uses only the public client, and every verdict is the service's own."""

import shutil
import textwrap
import time

import click
import numpy as np
from tqdm import tqdm

from wellworn.cli.demo_town import REPAIR_VISITS, RING_ROAD, TOWER_BLOCKS, VILLAGES, DemoPattern
from wellworn.cli.learn import gate_table
from wellworn.client import Client, Forgetting, Task
from wellworn.formats.base import Json
from wellworn.store.records import UNFINISHED

_DAYS_OF_A_KNOWN_PATTERN = 20
_DAYS_TO_LEARN_FROM = 80
_DAYS_WITH_WINDOWS = 40
_DAYS_BETWEEN_LOOKS = 5
_POLL_SECONDS = 0.5
_BAR = "  {desc:<12} {percentage:3.0f}%|{bar:30}| {elapsed}"
_COLOURS = {"new": "yellow", "known": "green", "promoted": "green", "passed": "green", "rejected": "yellow"}


class Story:
    """Each update trains for `seconds`, and a day lasts `day_seconds`, so that a viewer can follow."""

    def __init__(self, client: Client, seconds: float, day_seconds: float = 0.1) -> None:
        self._client = client
        self._seconds = seconds
        self._day_seconds = day_seconds
        self._rng = np.random.default_rng(0)
        self._today = 0

    def play(self) -> None:
        self._deliver(VILLAGES, _DAYS_OF_A_KNOWN_PATTERN, VILLAGES.story)

        days = self._deliver(TOWER_BLOCKS, _DAYS_TO_LEARN_FROM, TOWER_BLOCKS.story)
        _heading(f"Learning {TOWER_BLOCKS.name} with LLR-BC")
        self._learn(TOWER_BLOCKS.name, days, "llr-bc")

        days = self._deliver(RING_ROAD, _DAYS_TO_LEARN_FROM, RING_ROAD.story)
        _heading("First with plain fine-tuning, which does nothing to keep old patterns")
        self._learn(f"{RING_ROAD.name}, fine-tuned", days, "fine-tuning")
        _heading(f"Learning {RING_ROAD.name} with LLR-BC")
        self._learn(RING_ROAD.name, days, "llr-bc")

        days = self._deliver(REPAIR_VISITS, _DAYS_WITH_WINDOWS, REPAIR_VISITS.story)
        _heading(f"Learning {REPAIR_VISITS.name}, with their windows")
        self._learn(REPAIR_VISITS.name, days, "llr-bc")

        self._deliver(TOWER_BLOCKS, _DAYS_OF_A_KNOWN_PATTERN, "The tower blocks are back.")
        _heading("Each task's gap to its reference plans, from the base model to the live one")
        forgetting = {each["problem"]: each for each in self._client.forgetting()}
        _block(_gaps_table(forgetting["cvrp"]))

    def _deliver(self, pattern: DemoPattern, count: int, story: str) -> list[Json]:
        """Solves day after day. It prints the drift verdict when that first is `new`, or else at the end."""
        _heading(f"Day {self._today + 1}. {story}")
        days = [pattern.day(self._rng) for _ in range(count)]
        plans = []
        is_noticed = False
        for number, day in enumerate(tqdm(days, "solving", bar_format=_BAR, leave=False, disable=None), 1):
            self._today += 1
            plans.append(self._client.solve(day))
            time.sleep(self._day_seconds)
            if not is_noticed and number % _DAYS_BETWEEN_LOOKS == 0:
                drift = self._client.drift()
                is_noticed = drift["drifted"]
                if is_noticed or number == count:
                    _say(f"Day {self._today}: {drift['summary']}", drift["verdict"])
        milliseconds = np.median([plan.elapsed_ms for plan in plans])
        version = plans[-1].model_version
        planner = "The search alone" if version is None else f"Version {version}"
        _say(f"{planner} planned {count} days, in a median of {milliseconds:.0f} ms each.")
        return days

    def _learn(self, name: str, days: list[Json], method: str) -> None:
        """Fine-tuning is here for comparison, so it does not go live even if it passes."""
        task = self._client.create_task(name, days, seconds=self._seconds, method=method, promote=method == "llr-bc")
        task = self._follow(task)
        if task["gate"]:
            _block(gate_table(task["gate"]))
            _say(f"Version {task['model_version']}: {task['state']}. {task['reason']}", task["state"])
        else:
            _say(f"The update has ended as {task['state']}: {task['reason']}")

    def _follow(self, task: Task) -> Task:
        with tqdm(total=1, bar_format=_BAR, leave=False, disable=None) as bar:
            while True:
                task = self._client.task(task["id"])
                if task["state"] not in UNFINISHED:
                    return task
                bar.n = task["progress"]
                bar.set_description_str(str(task.get("stage") or "starting"))
                time.sleep(_POLL_SECONDS)


def _gaps_table(forgetting: Forgetting) -> str:
    width = max(len(task) for task in forgetting["tasks"])

    def line(title: str, cells: list[str]) -> str:
        return title.ljust(width) + "".join(cell.rjust(9) for cell in cells)

    lines = [line("task", [f"v{version}" for version in forgetting["versions"]])]
    for position, task in enumerate(forgetting["tasks"]):
        gaps = [of_version[position] for of_version in forgetting["gaps"]]
        lines.append(line(task, ["-" if gap is None else f"{gap:.2%}" for gap in gaps]))
    return "\n".join(lines)


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _say(text: str, verdict: str = "") -> None:
    """Prints wrapped text, in the colour of a drift verdict or of a task's state."""
    width = min(100, shutil.get_terminal_size().columns) - 2
    paragraphs = [textwrap.fill(line, width, break_on_hyphens=False) for line in text.splitlines()]
    _block("\n".join(paragraphs), verdict)


def _block(lines: str, verdict: str = "") -> None:
    with tqdm.external_write_mode():
        click.secho(textwrap.indent(lines, "  "), fg=_COLOURS.get(verdict))
