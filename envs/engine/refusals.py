"""The rules in words that give no hidden card away. They are apart, so an edit compiles nothing."""

from solitaire_gym.envs.engine import rules
from solitaire_gym.envs.engine.families import for_each_family
from solitaire_gym.envs.engine.moves import Move
from solitaire_gym.envs.engine.table import STOCK, WASTE, Table, empty_piles, height
from solitaire_gym.envs.engine.variants import VARIANTS, Variant
from solitaire_gym.envs.games.maria import words as maria
from solitaire_gym.envs.games.spider import words as spider

_WORDS = for_each_family(spider=spider, maria=maria)


def rule_list(variant: Variant) -> list[str]:
    """A variant's rules, for a person who sees the table."""
    return list(_WORDS[variant.family].rule_list(variant))


def rule_text(variant: Variant) -> str:
    """A variant's rules, and how its moves are written, in a few sentences."""
    return str(_WORDS[variant.family].rule_text(variant))


def why_illegal(table: Table, move: Move) -> str:
    """The rule that a move breaks. The move must be one that `legal_moves` does not list."""
    if rules.is_won(table):
        return "the game is won"
    if move.source is None:
        if not height(table, STOCK):
            return "the stock is empty"
        return f"fill the empty column{'s' * (empty_piles(table).bit_count() > 1)} before dealing"
    variant = VARIANTS[table["variant"]]
    family, piles = variant.family, variant.piles
    if not family.has_waste and (move.source == "w" or move.target == "f"):
        return f"{family.title} has no waste and no foundations; a finished run leaves by itself"
    if any(isinstance(pile, int) and pile >= piles for pile in (move.source, move.target)):
        return f"the piles are numbered from 0 to {piles - 1}"
    if move.source == move.target:
        return "a card must go to another pile"
    source = move.source if isinstance(move.source, int) else WASTE
    if not height(table, source):
        return "the waste is empty" if source == WASTE else f"pile {source} is empty"
    return str(_WORDS[family].why_not(table, source, move))
