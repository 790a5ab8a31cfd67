"""The one trainer and the served methods, on driven days."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from tests.support.contrary import contrary_days
from wellworn.habits.steps import ANOTHER
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.evaluation.driven import DrivenExam, HeldOutDates
from wellworn.learning.imitation import HabitTrainer
from wellworn.learning.lessons import Lessons, cases_before, dates_to_hold_out, lessons_of
from wellworn.learning.names import METHOD_NAMES
from wellworn.learning.trainer import TrainingBudget
from wellworn.policies.model import Model, shipped_model
from wellworn.sites.history import History


@cache
def site(habit):
    """Its lessons and its exam."""
    history = History(habit, contrary_days(habit, 24))
    held_out = HeldOutDates(dates_to_hold_out(history))
    return lessons_of(cases_before(history, held_out.dates[0])), DrivenExam(lambda: held_out.cases(history))


def gap(model, habit):
    exam = site(habit)[1]
    return np.mean([exam.mark(model, trial).gap for trial in range(exam.trials)])


def trainer_of(model, habit, method, buffer, steps):
    budget = TrainingBudget(steps=steps, epochs=2)
    return HabitTrainer(model, site(habit)[0], name=habit, method=method, buffer=buffer, budget=budget, device="cpu")


def train(trainer):
    while not trainer.finished:
        trainer.run_epoch()
    return trainer.model()


@cache
def first_site():
    """The model and the buffer, as they come back from the store."""
    trainer, buffer = trainer_of(shipped_model("cvrp"), "reversed", "llr-bc", MemoryBuffer(), 40), MemoryBuffer()
    model = train(trainer)
    trainer.remember(buffer, instances=4)
    return Model.from_bytes(model.to_bytes()), MemoryBuffer.from_bytes(buffer.to_bytes())


@cache
def second_site(method, steps):
    model, buffer = first_site()
    return train(trainer_of(model, "shuffled", method, buffer, steps))


def test_training_sees_no_held_out_date_and_no_validation_date():
    history = History("site", contrary_days("reversed", 24))
    held_out = dates_to_hold_out(history)
    assert held_out == history.dates[-5:]
    assert [case.day.date for case in cases_before(history, held_out[0])] == history.dates[-6:0:-1]
    lessons = site("reversed")[0]
    assert (len(lessons.training), len(lessons.validation)) == (15 * 2 * 14, 3 * 2 * 14)


def test_one_site_is_learned_and_then_another():
    assert gap(first_site()[0], "reversed") < gap(shipped_model("cvrp"), "reversed") - 0.05
    assert gap(second_site("llr-bc", 40), "shuffled") < gap(first_site()[0], "shuffled")


def test_llr_bc_keeps_a_site_where_fine_tuning_forgets_it():
    """The second site has the first one's questions with other answers, so the network cannot tell the two apart."""

    def answered_otherwise(steps):
        return replace(steps, chosen=np.full_like(steps.chosen, ANOTHER))

    def loss_under(method):
        briskly = {"budget": TrainingBudget(steps=60, epochs=1), "learning_rates": {"habit": 1e-2}}
        trainer = HabitTrainer(model, rival, name="rival", method=method, buffer=buffer, device="cpu", **briskly)
        return gap(train(trainer), "reversed") - gap(model, "reversed")

    (model, buffer), lessons = first_site(), site("reversed")[0]
    rival = Lessons(answered_otherwise(lessons.training), answered_otherwise(lessons.validation))
    kept, lost = loss_under("llr-bc"), loss_under("fine-tuning")
    assert lost > 0.05
    assert kept < lost / 2


@pytest.mark.parametrize("method", [name for name in METHOD_NAMES if name != "fine-tuning"])
def test_every_served_method_resumes_and_is_not_fine_tuning(method):
    model, buffer = first_site()
    first, second = (trainer_of(model, "shuffled", method, buffer, 6) for _ in range(2))
    first.run_epoch()
    second.restore(first.state_bytes())
    assert train(second).to_bytes() == train(first).to_bytes() != second_site("fine-tuning", 6).to_bytes()
    assert second.remember(MemoryBuffer(), 1) == first.remember(MemoryBuffer(), 1)
