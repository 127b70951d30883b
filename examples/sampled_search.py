"""A fair search over sampled states, for two-suit Spider. Its argument is the deals to play."""

import sys

import gymnasium as gym
import numpy as np

import solitaire_gym

GAMES, WIDTH, DEPTH, FINALISTS = 256, 24, 12, 8
HIDDEN, DEAL, NOTHING = 64, 210, 0  # Action 0 is never legal, so it moves nothing.
STOCK_SIZE, WHOLE_RUNS = 115, 100  # The later actions split a run, or deal.


def order(boards: np.ndarray, space: int) -> np.ndarray:
    """Higher for fewer hidden cards and fewer breaks. An empty column is worth `space`."""
    cards = solitaire_gym.cards_by_pile(boards, depth=28)[:, :10]
    upper, lower = cards[..., :-1], cards[..., 1:]
    lies_on_a_card = (lower > 0) & (lower < HIDDEN)
    breaks = (lies_on_a_card & (lower != upper + 1)).sum((1, 2))
    gaps = (lies_on_a_card & (lower & 15 != (upper & 15) + 1)).sum((1, 2))
    empty, removed = (cards[..., 0] == 0).sum(1), boards[:, -4:].sum(1)
    return space * empty + 8 * removed - 5 * hidden(boards) - 2 * breaks - gaps


def hidden(boards: np.ndarray) -> np.ndarray:
    return (boards[:, :104] == HIDDEN).sum(1)


class SampledSearch:
    """A beam search up to the next hidden card. Its best lines are then tried on many samples."""

    observation = "board"

    def __init__(self) -> None:
        options = {"observation": "board", "autoreset_mode": "Disabled"}
        self.envs = gym.make_vec("Spider2Suit-v0", GAMES, **options).unwrapped

    def reset(self, seed: int) -> None:
        self.random, self.plan, self.has_lost = np.random.default_rng(seed), [], False

    def act(self, observation: np.ndarray, mask: np.ndarray) -> int:
        if not (self.has_lost or (self.plan and mask[self.plan[0]])):
            self.plan = self.choose(observation, mask)
            self.has_lost = not self.plan and observation[STOCK_SIZE] == 0
        return self.plan.pop(0) if self.plan else int(mask.nonzero()[0][-1])

    def sample(self, board: np.ndarray, count: int) -> np.ndarray:
        return solitaire_gym.sample_states("spider2", [board] * count, self.random.integers(2**32))

    def choose(self, board: np.ndarray, mask: np.ndarray) -> list[int]:
        better = [each[:2] for each in self.search(board, mask, 8)[:FINALISTS] if each[0] > 0]
        if not better:  # Spend the empty columns: turn a card, or fill them and deal.
            found = self.search(board, mask, -4)
            return next((line + last for _, line, last in found if last is not None), [])
        # Every line meets the same samples, and gets a bonus for the moves that it leaves open.
        gains, lines = zip(*(better * FINALISTS)[:FINALISTS], strict=True)
        self.envs.set_state(np.tile(self.sample(board, GAMES // FINALISTS), FINALISTS))
        for step in range(max(map(len, lines))):
            actions = [line[step] if step < len(line) else NOTHING for line in lines]
            *_, info = self.envs.step(np.repeat(actions, GAMES // FINALISTS))
        moves_open = info["action_mask"][:, :WHOLE_RUNS].sum(1).reshape(FINALISTS, -1).mean(1)
        return lines[np.argmax(gains + 0.1 * moves_open)]

    def search(self, board: np.ndarray, mask: np.ndarray, space: int) -> list[tuple]:
        """Each line's gain, its actions, and what more shows a new card, the best first."""
        states, masks, lines = self.sample(board, 1), mask[None], [[]]
        found, seen, start = (
            [(0.0, [], [DEAL] if mask[DEAL] else None)],
            {board.tobytes()},
            order(board[None], space),
        )
        choices = WHOLE_RUNS if space > 0 else DEAL
        for depth in range(1, DEPTH + 1):
            parents, actions = (each[:GAMES] for each in masks[:, :choices].nonzero())
            if len(parents) == 0:
                break
            self.envs.set_state(states[np.resize(parents, GAMES)])
            boards, _, _, _, info = self.envs.step(np.resize(actions, GAMES))
            boards, masks, beam = boards[: len(parents)], info["action_mask"], {}
            gains = order(boards, space) - start - 0.01 * depth
            is_sure = hidden(boards) == hidden(board[None])
            for child in np.argsort(-gains, kind="stable").tolist():
                if len(beam) < WIDTH and (key := boards[child].tobytes()) not in seen:
                    seen.add(key)
                    line = [*lines[parents[child]], int(actions[child])]
                    deal = [DEAL] if masks[child, DEAL] else None
                    found.append((gains[child], line, deal if is_sure[child] else []))
                    if is_sure[child]:  # Past a turned card, the line would rest on one guess.
                        beam[child] = line
            states, masks, lines = self.envs.get_state()[[*beam]], masks[[*beam]], [*beam.values()]
        return sorted(found, key=lambda each: -each[0])


if __name__ == "__main__":
    deals = sys.argv[1] if len(sys.argv) > 1 else "validation:50"
    summary = solitaire_gym.evaluate("spider2", [SampledSearch(), "greedy"], deals)
    for name, result in summary["agents"].items():
        print(f"{name}: {result['wins']['count']} of {result['wins']['of']} won")
