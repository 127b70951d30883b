"""The loop in which a text agent plays games."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from solitaire_gym.agents.protocol import Agent, begin_game, observation_of, replies_to
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.formats.deal_sets import Deal
from solitaire_gym.envs.game import Game
from solitaire_gym.envs.language import TextPlay
from solitaire_gym.envs.single import SolitaireEnv
from solitaire_gym.evaluation.games import Finish, Outcome, Player


class _Talk:
    """One game in words, and its counts so far."""

    def __init__(self, start: Game, mask_repeats: bool) -> None:
        self.inner = SolitaireEnv(start.variant, observation="board", mask_repeats=mask_repeats)
        self.env = TextPlay(self.inner)
        self.text, self.info = self.env.reset(options={"position": start.to_dict()})
        self._moves, self._refusals, self.seconds = list[str](), 0, 0.0

    def answer(self, reply: str, seconds: float) -> None:
        self.text, _, _, _, self.info = self.env.step(reply)
        self._moves += self.info["played"]
        self._refusals += bool(self.info["refusal"])
        self.seconds += seconds

    def outcome(self) -> Outcome:
        end, won, score = self.info["end"], self.info["is_success"], self.info["score"]
        return Outcome(self._moves, self._refusals, end, won, score, self.inner.game)


class TextPlayer(Player):
    """An agent that reads positions and writes replies, through `TextPlay`."""

    batch_games = 64
    """A failure loses the games under way, and a model's turns are dear."""

    def play(
        self, start: Game, seed: int, watch: Callable[[Array, Array], None] | None = None
    ) -> Outcome:
        talk = _Talk(start, self._options.mask_repeats)
        begin_game(self.agent, seed, start.copy())
        while not talk.info["end"]:
            if watch:
                watch(talk.inner.game.observe("board"), talk.info["action_mask"])
            self._turn({0: talk})
        return talk.outcome()

    def play_each(
        self, deals: Sequence[Deal], starts: Sequence[Game], seed: int, finish: Finish
    ) -> None:
        """Each game is finished as soon as it ends."""
        talks = dict(enumerate(_Talk(start, self._options.mask_repeats) for start in starts))
        begin_game(self.agent, seed, starts[0].copy())
        while True:
            for game in [game for game, talk in talks.items() if talk.info["end"]]:
                finish(game, talks[game].outcome(), talks.pop(game).seconds)
            if not talks:
                return
            self._turn(talks)

    def _turn(self, talks: dict[int, _Talk]) -> None:
        """One reply in each of these numbered games, which share the time."""
        games, live = np.array([*talks]), [*talks.values()]
        texts, masks = [each.text for each in live], [each.info["action_mask"] for each in live]
        started = time.perf_counter()
        replies = replies_to(self.agent, texts, np.array(masks), games, live[0].env.instructions)
        seconds = (time.perf_counter() - started) / len(live)
        for talk, reply in zip(live, replies, strict=True):
            talk.answer(reply, seconds)


def player_for(agent: Agent, variant: str, mask_repeats: bool = True) -> Player:
    if observation_of(agent) == "text":
        return TextPlayer(agent, variant, mask_repeats, "board")
    return Player(agent, variant, mask_repeats)
