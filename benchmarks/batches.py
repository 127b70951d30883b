"""A small torch network through `evaluate`, with `act` and with `act_batch`, on one thread."""

import time

import numpy as np
import torch
import typer

import solitaire_gym


class OneByOne:
    def __init__(self, variant: str) -> None:
        torch.manual_seed(0)
        game = solitaire_gym.Game.deal(variant, 0)
        self._network = torch.nn.Sequential(
            torch.nn.Linear(game.observe().size, 64),
            torch.nn.ReLU(),
            torch.nn.Linear(64, 64),
            torch.nn.ReLU(),
            torch.nn.Linear(64, game.action_mask().size),
        )

    def act(self, observation: np.ndarray, mask: np.ndarray) -> int:
        return int(self._best(observation, mask))

    @torch.inference_mode()
    def _best(self, observations: np.ndarray, masks: np.ndarray) -> torch.Tensor:
        scores = self._network(torch.from_numpy(observations))
        return scores.masked_fill(torch.from_numpy(masks) == 0, -torch.inf).argmax(-1)


class InBatches(OneByOne):
    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self._best(observations, masks).numpy()


def main(deals: str = "validation:1000") -> None:
    torch.set_num_threads(1)
    for variant in ("spider4", "maria"):
        seconds = []
        for kind in (OneByOne, InBatches):
            solitaire_gym.evaluate(variant, kind(variant), "validation:2")
            started = time.process_time()
            solitaire_gym.evaluate(variant, kind(variant), deals)
            seconds.append(time.process_time() - started)
        slow, fast = seconds
        print(f"{variant}: {slow:.1f} s with act, {fast:.2f} s with act_batch: {slow / fast:.1f}x")


if __name__ == "__main__":
    typer.run(main)
