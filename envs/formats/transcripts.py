"""Records as chats, for fine-tuning language models."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from solitaire_gym.envs.engine.sampling import draw_unknown_cards
from solitaire_gym.envs.formats.records import checked_record
from solitaire_gym.envs.formats.trajectories import Records, replay_each, saw_all
from solitaire_gym.envs.game import Game, tables_of
from solitaire_gym.envs.language import TextPlay
from solitaire_gym.envs.runtime.options import STEP_LIMIT
from solitaire_gym.envs.single import SolitaireEnv
from solitaire_gym.envs.translation import line_actions


def transcripts(records: Records) -> Iterator[dict[str, Any]]:
    """Replay records through `TextPlay`, one chat at a time.

    Args:
        records: A records file, or a list of records.

    Returns:
        A dictionary for each record that has a move. Its `messages` each have a `role` and a
        `content`: the instructions, and then each position and its move. `variant`, `deal` and
        `agent` are texts, perhaps empty. `won` gives the outcome, and `sees_all` says whether the
        agent saw the hidden cards.

    Raises:
        InputError: The argument is wrong or, once it is reached, a record does not replay.
    """
    return (chat for chat in replay_each(records, _transcript) if len(chat["messages"]) > 1)


def _transcript(record: Mapping[str, Any]) -> dict[str, Any]:
    record = checked_record(record)
    tables = tables_of(Game.from_dict(record))
    draw_unknown_cards(tables[0], np.uint64(0))  # An env needs them, though none comes into view.
    start = Game(tables)
    actions = line_actions(start, record["moves"])
    # A player who repeated a position was under no rule against that.
    chat = _chat(start, actions, mask_repeats=True) or _chat(start, actions, mask_repeats=False)
    # A column of a dataset has one type.
    names = {key: record.get(key) for key in ("variant", "deal", "agent")}
    texts = {key: "" if name is None else str(name) for key, name in names.items()}
    return chat | texts | {"sees_all": saw_all(record)}


def _chat(start: Game, actions: list[int], mask_repeats: bool) -> dict[str, Any]:
    """`messages` and `won`, or nothing if an action is masked."""
    steps = max(len(actions), STEP_LIMIT)
    env = TextPlay(inner := SolitaireEnv(start.variant, mask_repeats=mask_repeats, max_steps=steps))
    text, info = env.reset(options={"position": start.to_dict()})
    turns = [("system", env.instructions)]
    for action in actions:
        if info["end"] == "stuck":  # A stuck Maria game may still turn its stock.
            break
        if not info["action_mask"][action]:
            return {}
        turns += [("user", text), ("assistant", reply := f"Move: {inner.move_for(action)}")]
        text, _, _, _, info = env.step(reply)
    messages = [{"role": role, "content": content} for role, content in turns]
    return {"messages": messages, "won": info["is_success"]}
