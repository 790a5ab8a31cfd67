import subprocess
import sys

PROGRAM = """
import sys

sys.modules.update(dict.fromkeys(["fastapi", "starlette", "celery", "redis", "sqlalchemy", "pyvrp"]))

import wellworn
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.trainer import TrainingBudget, Trainer
from wellworn.policies.model import shipped_model
from wellworn.sources.generators import GeneratedDays

square = {"depot": {"x": 0, "y": 0}, "stops": [{"x": 0, "y": 1}, {"x": 1, "y": 0}, {"x": 1, "y": 1}]}
task, budget = GeneratedDays("cvrp", "uniform", 20), TrainingBudget(steps=1, epochs=1)
trainer = Trainer(shipped_model("cvrp"), task, name="bare", method="llr-bc", buffer=MemoryBuffer(8), budget=budget)
trainer.run_epoch()
print(wellworn.solve(square).distance, trainer.steps)
"""


def test_the_library_solves_and_trains_without_the_web_the_queue_sql_or_pyvrp():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=False)
    assert result.stdout.split() == ["4.0", "1"], result.stderr
