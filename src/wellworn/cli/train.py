"""`wellworn train`: make a base model."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import click
from tqdm import tqdm

from wellworn.cli.models import read_model
from wellworn.errors import InputError
from wellworn.files import write
from wellworn.policies.model import SERVED_ARCHITECTURE, Model
from wellworn.policies.parts import Part
from wellworn.policies.registry import ARCHITECTURES
from wellworn.problem.plain import PROBLEMS, Problem

if TYPE_CHECKING:
    from wellworn.learning.trainer import Trainer


@click.command("train")
@click.option("--problem", type=click.Choice(PROBLEMS), help="[default: cvrp]")
@click.option("--policy", type=click.Choice(list(ARCHITECTURES)), help=f"[default: {SERVED_ARCHITECTURE}]")
@click.option(
    "--from",
    "origin",
    type=click.Path(exists=True, path_type=Path),
    metavar="MODEL",
    help="Go on from this model's file or folder, with its problem and policy.",
)
@click.option(
    "--part",
    type=click.Choice([*get_args(Part), "habit"]),
    default="plain",
    show_default=True,
    help="What to train: the policy for plain days, the start of days with rules, or the habit policy.",
)
@click.option(
    "--hidden",
    type=click.IntRange(8, 256),
    nargs=2,
    help="The widths of the merge policy's two layers, in multiples of 8. They may only grow.  [default: 64 32]",
)
@click.option(
    "--steps",
    type=click.IntRange(0),
    default=5000,
    show_default=True,
    help="Optimiser steps. 0 keeps the weights, and makes the buffer and the evaluation sets anew.",
)
@click.option(
    "--businesses",
    type=click.IntRange(1, 10_000),
    default=600,
    show_default=True,
    help="Generated businesses that the habit policy learns from. Each takes 8 MB.",
)
@click.option("--batch-stops", type=click.IntRange(1), help="Stops a step. A GPU needs 10,000 or more to pay.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--threads", type=click.IntRange(1), default=1, show_default=True, help="CPU threads.")
@click.option("--device", envvar="WELLWORN_DEVICE", default="auto", show_default=True, help="cpu, cuda or cuda:N.")
@click.option(
    "--evaluation-size",
    type=click.IntRange(0),
    default=100,
    show_default=True,
    help="Stored days of each base task. 0 writes the weights alone.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. Training resumes from a checkpoint there.  [default: POLICY-PROBLEM]",
)
def command(
    problem: Problem | None,
    policy: str | None,
    origin: Path | None,
    part: Part | Literal["habit"],
    hidden: tuple[int, int] | None,
    steps: int,
    businesses: int,
    batch_stops: int | None,
    seed: int,
    threads: int,
    device: str,
    evaluation_size: int,
    out: Path | None,
) -> None:
    """Train a base model on generated days: with REINFORCE, or the habit policy by imitation."""
    import torch

    from wellworn.learning.base_model import base_trainer

    torch.set_num_threads(threads)
    if part == "habit":
        if problem or policy or origin or hidden or batch_stops:
            raise InputError("--part: the habit policy takes no --problem, --policy, --from, --hidden or --batch-stops")
        _train_habits(out or Path("habit"), businesses, steps, seed, device)
        return
    start = _start(problem, policy, origin, seed)
    if hidden is not None:
        start = _widened(start, hidden, seed)
    if part == "start" and start.problem == "tsp":
        raise InputError("--part: the start policy is trained on days with a fleet, which are CVRPs")
    folder = out or Path(f"{start.architecture}-{start.problem}")
    checkpoint = folder / _checkpoint_name(start, steps, seed, batch_stops, part)
    is_trained = origin is not None if part == "plain" else part in start.parts
    with _writing_to(folder):
        model = start
        if steps:
            trainer = base_trainer(
                start,
                steps=steps,
                seed=seed,
                device=device,
                batch_stops=batch_stops,
                is_trained=is_trained,
                part=part,
                threads=threads,
            )
            model = _train(trainer, steps, checkpoint)
        write(folder / "model.safetensors", model.to_bytes())
        if evaluation_size:
            _write_buffer_and_evaluation(model, folder, evaluation_size, threads)


def _train_habits(folder: Path, businesses: int, steps: int, seed: int, device: str) -> None:
    from wellworn.learning.base_habits import business_steps, train
    from wellworn.policies.devices import torch_device
    from wellworn.policies.habit.decoder import packed

    device = str(torch_device(device))
    with _writing_to(folder):
        examples = [business_steps(number) for number in tqdm(range(businesses), desc="driving", unit="business")]
        with tqdm(desc="training", total=steps, unit="step") as bar:
            weights = train(examples, steps=steps, seed=seed, device=device, on_step=bar.update)
        write(folder / "model.safetensors", packed(weights))


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error
    click.echo(folder)


def _start(problem: Problem | None, policy: str | None, origin: Path | None, seed: int) -> Model:
    from wellworn.policies.networks import untrained_model

    if origin is None:
        return untrained_model(policy or SERVED_ARCHITECTURE, problem or "cvrp", seed)
    model = read_model(origin, "--from")
    _check_agrees("--problem", problem, model.problem)
    _check_agrees("--policy", policy, model.architecture)
    return model


def _check_agrees(option: str, given: str | None, models_own: str) -> None:
    if given is not None and given != models_own:
        raise InputError(f"{option}: is {given}, but that of the model in --from is {models_own}")


def _widened(model: Model, hidden: tuple[int, int], seed: int) -> Model:
    from wellworn.policies.networks import widened

    if model.architecture != "merge":
        raise InputError("--hidden: is for the merge policy only")
    least = model.config["hidden"]
    are_multiples = all(width % 8 == 0 for width in hidden)
    only_grow = len(least) == len(hidden) and all(new >= old for new, old in zip(hidden, least, strict=True))
    if not (are_multiples and only_grow):
        raise InputError(f"--hidden: must be multiples of 8, and at least {' '.join(map(str, least))}")
    return widened(model, hidden, seed)


def _checkpoint_name(start: Model, steps: int, seed: int, batch_stops: int | None, part: Part) -> str:
    """It differs for another start or other options, so that such a run does not resume from this one."""
    options = repr((steps, seed, batch_stops, part)).encode()
    run = blake2b(start.to_bytes() + options, digest_size=6).hexdigest()
    return f"checkpoint-{run}.safetensors"


def _write_buffer_and_evaluation(model: Model, folder: Path, evaluation_size: int, threads: int) -> None:
    from wellworn.learning.base_model import base_buffer, base_evaluation, base_tasks, searched_base_tasks

    write(folder / "buffer.safetensors", base_buffer(model))
    task_count = len(base_tasks(model.problem)) + len(searched_base_tasks(model.problem))
    with tqdm(desc="references", total=task_count, unit="task") as bar:
        evaluation = base_evaluation(model, evaluation_size, bar.update, threads=threads)
    write(folder / "evaluation.safetensors", evaluation)


def _train(trainer: "Trainer", steps: int, checkpoint: Path) -> Model:
    if checkpoint.exists():
        trainer.restore(checkpoint.read_bytes())
    with tqdm(desc="training", total=steps, initial=trainer.steps, unit="step") as bar:
        while not trainer.finished:
            trainer.run_epoch(bar.update)
            write(checkpoint, trainer.state_bytes())
    return trainer.model()
