"""A model that the user names on the command line."""

from pathlib import Path

import numpy as np

from wellworn.errors import CorruptError, InputError
from wellworn.policies.model import Model


def read_model(path: Path, argument: str) -> Model:
    """The model in a file or in a folder from `wellworn train`, once its network has accepted its weights."""
    from wellworn.policies.networks import load_policy

    if path.is_dir():
        path /= "model.safetensors"
    try:
        stored = Model.from_bytes(path.read_bytes())
        model = load_policy(stored).to_model()
    except OSError as error:
        raise InputError(f"{argument}: cannot read {path}: {error.strerror}") from error
    except CorruptError as error:
        raise InputError(f"{argument}: {error.detail}") from error
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{argument}: its weights and settings do not fit its architecture") from error
    if not all(np.isfinite(weights).all() for weights in model.weights.values()):
        raise InputError(f"{argument}: some of its weights are not numbers")
    return model
