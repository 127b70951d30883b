"""The command that suggests a move."""

from typing import Annotated

import typer

from solitaire_gym.cli.arguments import Deals, MaxNodes, Seconds, Variant


def hint(
    variant: Variant,
    deals: Deals,
    fair: Annotated[bool, typer.Option("--fair", help="Ask the planner, not the solver.")] = False,
    seconds: Seconds = None,
    max_nodes: MaxNodes = None,
) -> None:
    """Suggest a move for each deal or position, and say who chose it."""
    from solitaire_gym.agents.hints import hint
    from solitaire_gym.envs.data.deal_sets import read_deals, start_table
    from solitaire_gym.envs.engine.game import Game
    from solitaire_gym.envs.engine.variants import find_variant

    chosen = find_variant(variant)
    for deal in read_deals(chosen, deals):
        game = Game(start_table(chosen, deal))
        advice = hint(game, fair=fair, seconds=seconds, max_nodes=max_nodes)
        print(f"{advice.move}  ({advice.reason})")
