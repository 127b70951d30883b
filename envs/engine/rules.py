"""The rules, actions and reward of any game: this is where its family's are chosen."""

from solitaire_gym.envs.engine.families import DEAL_SIZES, HIDES_CARDS, by_family, for_each_family
from solitaire_gym.envs.engine.moves import DEAL, unpack
from solitaire_gym.envs.engine.table import (
    HOME,
    WASTE,
    Record,
    Table,
    card_at,
    face_down_count,
    top_card,
)
from solitaire_gym.envs.engine.variants import Variant
from solitaire_gym.envs.games.maria import actions as maria_actions
from solitaire_gym.envs.games.maria import reward as maria_reward
from solitaire_gym.envs.games.maria import rules as maria
from solitaire_gym.envs.games.spider import actions as spider_actions
from solitaire_gym.envs.games.spider import reward as spider_reward
from solitaire_gym.envs.games.spider import rules as spider
from solitaire_gym.envs.jit.compiled import compiled, inlined

legal_moves = by_family(spider=spider.legal_moves, maria=maria.legal_moves)
play = by_family(spider=spider.play, maria=maria.play)
fits_on = by_family(spider=spider.fits_in, maria=maria.fits_on)
movable_cards = by_family(spider=spider.run_length, maria=maria.movable_cards)
find_targets = by_family(spider=spider.find_targets, maria=maria.find_targets)
can_deal = by_family(spider=spider.can_deal, maria=maria.can_deal)
dealing_may_help = by_family(spider=spider.can_deal, maria=maria.stock_can_play)
score = by_family(spider=spider.score, maria=maria.score)

action_of = by_family(spider=spider_actions.action_of, maria=maria_actions.action_of)
move_of = by_family(spider=spider_actions.move_of, maria=maria_actions.move_of)
find_legal = by_family(spider=spider_actions.find_legal, maria=maria_actions.find_legal)
write_mask = by_family(spider=spider_actions.write_mask, maria=maria_actions.write_mask)
MEANINGS = for_each_family(spider=spider_actions.MEANINGS, maria=maria_actions.MEANINGS)
MAX_ACTIONS = max(map(len, MEANINGS.values()))

play_shaped = by_family(spider=spider_reward.play_shaped, maria=maria_reward.play_shaped)


def action_count(variant: Variant) -> int:
    """The size of a variant's action space."""
    return len(MEANINGS[variant.family])


@compiled
def survey(table: Table, found: Record) -> None:
    """Fill in a SURVEY that is zeroed, or was last used for the same family."""
    for pile in range(WASTE + 1):
        _survey_pile(table, pile, found)
    find_targets(table, found)


@inlined
def survey_after(table: Table, move: int, found: Record) -> None:
    """Bring the piles of a survey up to date with a move. `find_targets` must follow."""
    source, target, _ = unpack(move)
    if move == DEAL and DEAL_SIZES[table.family] > 1:
        survey(table, found)
    else:
        source = min(source, WASTE)  # A deal of one card changes the waste.
        _survey_pile(table, source, found)
        _survey_pile(table, source if target == HOME else target, found)


@inlined
def _survey_pile(table: Table, pile: int, found: Record) -> None:
    top, run = top_card(table, pile), movable_cards(table, pile)
    beneath = card_at(table, pile, run)
    found.tops[pile], found.movable[pile], found.beneath[pile] = top, run, beneath
    found.seated[pile] = fits_on(table, top + run - 1, beneath) & (run > 0)
    found.hidden[pile] = face_down_count(table, pile) if HIDES_CARDS[table.family] else 0


@inlined
def is_won(table: Table) -> bool:
    return bool(table.start[HOME] == 0)


@inlined
def is_stuck(table: Table, found: Record) -> bool:
    """Whether the game is lost, given its survey."""
    return not (found.can_move or is_won(table) or dealing_may_help(table))
