"""`backprop.learn` in torch, for a GPU. It takes the same steps, and keeps the same state."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag, pad

from solitaire_gym.agents.planner.network import BIAS_ROW, MAX_ROWS, STAGES, Shape
from solitaire_gym.envs.engine.table import Array, Record
from solitaire_gym.training.self_play import backprop


def learning_on_gpu() -> Callable[..., float] | None:
    return partial(learn, device=torch.device("cuda")) if torch.cuda.is_available() else None


def learn(
    networks: Array,
    numbers: Array,
    optimizer: Record,
    factors: Array,
    samples: Array,
    batches: Array,
    rate: float,
    device: torch.device,
) -> float:
    shape = Shape.of(networks)
    kept = {name: optimizer[name] for name in ("parts", "scales", "means", "squares")}
    kept["bias"] = networks["rows"][0, BIAS_ROW]
    kept["dense"] = numbers[0, networks["rows"][0].size :]
    state = {name: torch.tensor(array, device=device) for name, array in kept.items()}
    members = torch.tensor(np.c_[np.arange(MAX_ROWS), factors], device=device)
    error = torch.zeros((), device=device)
    for batch in map(samples.take, batches):
        optimizer["updates"] += 1
        error += _update(state, shape, members, _on(device, batch), rate, optimizer["updates"])
    for name, array in kept.items():
        array[...] = state[name].cpu().numpy()
    backprop.learn(networks, numbers, optimizer, factors, samples, batches[:0], rate)  # Sums.
    return error.item() / max(batches.size, 1)


def _on(device: torch.device, batch: Array) -> dict[str, Tensor]:
    """Its rows are filled up with row 0, which stands for no feature."""
    fields = {name: batch[name] for name in ("count", "stage", "output", "target")}
    fields["rows"] = batch["rows"][:, : batch["count"].max()].view(np.int16)
    moved = {name: torch.from_numpy(array.copy()).to(device) for name, array in fields.items()}
    is_used = torch.arange(moved["rows"].shape[1], device=device) < moved["count"][:, None]
    return moved | {"rows": moved["rows"].int() * is_used}


def _update(
    state: dict[str, Tensor],
    shape: Shape,
    members: Tensor,
    batch: dict[str, Tensor],
    rate: float,
    updates: int,
) -> Tensor:
    """One step. `members` names the parts that each row is the sum of."""
    # The gradient of one more column, which is added to the loss, counts the uses of each part.
    parts, dense = pad(state["parts"], (0, 1)), state["dense"].detach()
    rows = embedding_bag(members, parts.requires_grad_(), mode="sum", padding_idx=0)
    totals = embedding_bag(batch["rows"], rows, mode="sum", padding_idx=0)
    inputs = totals[:, :-1] + state["bias"]
    values = _log_odds(shape, dense.requires_grad_(), inputs, batch)
    loss = binary_cross_entropy_with_logits(values, batch["target"], reduction="sum")
    gradients = torch.autograd.grad(loss + totals[:, -1].sum(), (parts, inputs, dense))
    with torch.no_grad():
        changes, uses = gradients[0].split(shape.width, 1)
        _update_parts(state, changes - gradients[1].mean(0) * uses, uses, inputs, rate)
        _update_dense(state, gradients[2], rate, updates)
        return (values.sigmoid() - batch["target"]).square().sum()


def _log_odds(shape: Shape, dense: Tensor, inputs: Tensor, batch: dict[str, Tensor]) -> Tensor:
    pieces = dense.split([math.prod(sizes) for sizes in shape.dense.values()])
    named = zip(shape.dense.items(), pieces, strict=True)
    layer = {name: piece.view(sizes) for (name, sizes), piece in named}
    first = inputs.relu()
    second = (first @ layer["hidden"] + layer["hidden_bias"]).relu()
    heads = first @ layer["skip"].flatten(0, 1).T + second @ layer["output"].flatten(0, 1).T
    heads += layer["output_bias"][..., 0].flatten()
    stage, which = batch["stage"].long() * shape.stages // STAGES, batch["output"].long()
    own_and_shared = torch.stack([2 * stage + which, 2 * shape.stages + which], 1)
    return torch.gather(heads, 1, own_and_shared).sum(1)


def _update_parts(
    state: dict[str, Tensor], changes: Tensor, uses: Tensor, inputs: Tensor, rate: float
) -> None:
    scales, is_used, rate = state["scales"], uses[:, 0] > 0, rate * backprop.PART_RATE
    squares = changes.square().mean(1)
    moved = torch.where(scales > 0, squares.lerp(scales, float(backprop.ROW_DECAY)), squares)
    scales.copy_(torch.where(is_used, moved, scales))
    steps = changes * (scales + float(backprop.LEAST_SCALE)).rsqrt()[:, None]
    steps = (steps + state["parts"] * backprop.WEIGHT_DECAY) * (rate * is_used[:, None])
    state["parts"] -= steps
    state["bias"] += ((steps * uses).sum(0) - inputs.sum(0) * float(backprop.CENTRING)) / len(
        inputs
    )


def _update_dense(state: dict[str, Tensor], gradient: Tensor, rate: float, updates: int) -> None:
    step = rate * math.sqrt(1 - float(backprop.SQUARE_DECAY) ** updates)
    state["means"].lerp_(gradient, 1 - float(backprop.MEAN_DECAY))
    state["squares"].lerp_(gradient.square(), 1 - float(backprop.SQUARE_DECAY))
    state["dense"] -= step * state["means"] * (state["squares"] + float(backprop.TINY)).rsqrt()
