"""The search's positions and targets as arrays, for a learner of one's own."""

from typing import Any, NamedTuple

import numpy as np

from solitaire_gym.agents.loading import shipped_weights
from solitaire_gym.agents.planner.storing import network_from
from solitaire_gym.agents.planner.values import BatchValue, NetworkValue, Value, ValueFunction
from solitaire_gym.envs.engine.table import Array
from solitaire_gym.envs.engine.variants import find_variant
from solitaire_gym.envs.formats.deal_sets import read_deals, start_table
from solitaire_gym.training.config.loading import load_config
from solitaire_gym.training.self_play.games import SelfPlayer, Start
from solitaire_gym.training.self_play.targets import Settings

_GAMES_AT_ONCE = 1024


class SelfPlaySamples(NamedTuple):
    """Each array but `won` has one row for each sample.

    Attributes:
        boards: `"board"` observations, in which a card that is about to turn is still hidden.
        outputs: The value that the target is for: 0 for playing on, or 1 for dealing now.
        targets: What the sigmoid of that value should be, from 0 to 1.
        games: The place of the sample's game among the deals.
        won: For each deal, whether it was won.
    """

    boards: Array
    outputs: Array
    targets: Array
    games: Array
    won: Array


def self_play_samples(
    variant: str,
    deals: Any,
    *,
    value: ValueFunction | None = None,
    nodes: int = 100,
    td_lambda: float = 0.15,
    win_weight: float = 0.7,
    sampled_deals: int = 0,
    seed: int = 0,
) -> SelfPlaySamples:
    """Let the planner's search play deals, and give what self-play would learn from them.

    Args:
        variant: The game, such as `"spider2"`.
        deals: A set of deals, such as `"0-99"` or a list of numbers.
        value: A function of a batch of boards, as for `load_agent`; the shipped network if None.
        nodes: The patience of each search.
        td_lambda: The trace, applied at each search.
        win_weight: A lost game earns its progress, from 0 to 1, times 1 less this.
        sampled_deals: Imagined deals that are averaged into the target of each real one.
        seed: Chooses those, and the positions on the way to each leaf.

    Returns:
        Two samples for each search: a position on the way to the chosen leaf, and that leaf.

    Raises:
        InputError: An argument is wrong, or `value` gives the wrong shape or NaN.
    """
    game = find_variant(variant)
    section = {"nodes": nodes, "td_lambda": td_lambda, "win_weight": win_weight}
    section |= {"sampled_deals": sampled_deals}
    run = {"variant": game.name, "algorithm": "self-play", "steps": 1, "seed": seed}
    config = load_config(run | {"self_play": section})
    own, listed = config.self_play, read_deals(game, deals)
    settings = Settings(own.nodes, own.td_lambda, own.win_weight, own.sampled_deals)
    valuer: Value = (
        NetworkValue(network_from(shipped_weights("planner", game)))
        if value is None
        else BatchValue(value)
    )
    seeds = np.random.default_rng(config.seed).integers(2**64, size=len(listed), dtype=np.uint64)
    starts = [
        Start(start_table(game, deal), each) for deal, each in zip(listed, seeds, strict=True)
    ]
    player, played = SelfPlayer(valuer, own.nodes), []
    for first in range(0, len(starts), _GAMES_AT_ONCE):
        played += player.play(starts[first : first + _GAMES_AT_ONCE], settings)
    samples = np.concatenate([each.samples for each in played])
    return SelfPlaySamples(
        samples["board"].copy(),
        samples["output"].astype(np.int64),
        samples["target"].copy(),
        np.repeat(np.arange(len(played)), [len(each.samples) for each in played]),
        np.array([each.won for each in played]),
    )
