from collections import Counter

import pytest

from solitaire_gym import Game
from solitaire_gym.envs.engine.families import for_each_family
from solitaire_gym.envs.engine.variants import MARIA, SPIDER, VARIANTS, Variant, find_variant


@pytest.mark.parametrize("variant", VARIANTS, ids=lambda variant: variant.name)
def test_a_deal_is_what_its_row_says(variant):
    position = Game.deal(variant.name, 7).to_dict()
    assert tuple(map(len, position["tableau"])) == variant.opening_heights
    assert len(position["stock"]) == variant.stock_size
    cards = [card for pile in [*position["tableau"], position["stock"]] for card in pile]
    assert Counter(suit for _, suit in cards) == Counter(variant.packs * 13)
    for name in (variant.name, variant.env_id, variant.title, *variant.aliases):
        assert find_variant(name) is variant


def test_a_choice_that_leaves_out_a_family_is_refused():
    with pytest.raises(TypeError, match="a choice for each of"):
        for_each_family(spider=1)


@pytest.mark.parametrize(
    ("family", "suits", "piles"),
    [
        (SPIDER, "S", 8),
        (SPIDER, "SS", 10),
        (SPIDER, "X", 10),
        (MARIA, "HS", 9),
        (MARIA, "CDHS", 11),
    ],
)
def test_a_row_that_the_rules_cannot_play_is_refused(family, suits, piles):
    with pytest.raises(ValueError, match="toy: "):
        Variant("toy", "Toy-v0", family, suits, piles, "Toy")
