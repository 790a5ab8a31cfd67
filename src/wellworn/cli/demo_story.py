"""What the demo plays and prints. It uses only the public client, and every plan and verdict is the service's own."""

import shutil
import textwrap
import time

import click
from tqdm import tqdm

from wellworn.cli.demo_business import BAKERY, BUSINESSES, FORTNIGHT, LAUNDRY, DemoBusiness
from wellworn.cli.learn import gate_table
from wellworn.client import Client, Task
from wellworn.store.records import UNFINISHED

_POLL_SECONDS = 0.5
_BAR = "  {desc:<12} {percentage:3.0f}%|{bar:30}| {elapsed}"
_COLOURS = {"promoted": "green", "rejected": "yellow"}
_LEGEND = (
    "Each day is planned, and then what the drivers really did is recorded. `familiar` is the share of their legs that "
    "the plan has, and `late` counts the stops that would be late if the plan were driven."
)
_HEADER = "date        stops  familiar  late  distance  times"


class Story:
    """Each update trains for at most `seconds`, and a day lasts `day_seconds`, so that a viewer can follow."""

    def __init__(self, client: Client, seconds: float, day_seconds: float = 0.5) -> None:
        self._client = client
        self._seconds = seconds
        self._day_seconds = day_seconds

    def play(self) -> None:
        _say(_LEGEND)
        for business in BAKERY, LAUNDRY:
            _heading(business.story)
            self._work_a_fortnight(business)
            _heading(f"An update learns how to read the {business.name}'s days")
            self._learn(business)
            _heading(f"The {business.name}'s next Monday")
            _block(f"{_HEADER}\n{self._plan(business, FORTNIGHT)}")
        _heading(f"The {BAKERY.name}'s Monday again, now that the {LAUNDRY.name} has had its update")
        _block(f"{_HEADER}\n{self._plan(BAKERY, FORTNIGHT)}")

    def _work_a_fortnight(self, business: DemoBusiness) -> None:
        _block(_HEADER)
        for day in range(FORTNIGHT):
            _block(self._plan(business, day))
            self._client.record(business.name, business.driven(day))
            time.sleep(self._day_seconds)

    def _plan(self, business: DemoBusiness, day: int) -> str:
        """The day's line of the table."""
        request = business.request(day) | {"site": business.name}
        plan = self._client.solve(request)
        outcome = business.outcome(day, [route.to_dict() for route in plan.routes])
        times = plan.history.times if plan.history else "given"
        figures = f"{outcome.stops:7}{outcome.familiar:10.0%}{outcome.late:6}{plan.distance / 1000:7.0f} km"
        return f"{request['date']}{figures}  {times}"

    def _learn(self, business: DemoBusiness) -> None:
        task = self._follow(self._client.create_task(business.name, site=business.name, seconds=self._seconds))
        if task["gate"]:
            _block(gate_table([row for row in task["gate"] if row["task"] in BUSINESSES or not row["passed"]]))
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


def _heading(text: str) -> None:
    click.secho(f"\n{text}", bold=True)


def _say(text: str, verdict: str = "") -> None:
    """Prints wrapped text, in the colour of a task's state."""
    width = min(100, shutil.get_terminal_size().columns) - 2
    paragraphs = [textwrap.fill(line, width, break_on_hyphens=False) for line in text.splitlines()]
    _block("\n".join(paragraphs), verdict)


def _block(lines: str, verdict: str = "") -> None:
    click.secho(textwrap.indent(lines, "  "), fg=_COLOURS.get(verdict))
