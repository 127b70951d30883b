"""The rules again, in plain Python over position dictionaries, sharing no code with the engine."""

from copy import deepcopy
from itertools import pairwise

RANKS = "A23456789TJQK"
BUILD_IN_SUIT = {"forty-thieves"}


def rank(card):
    return RANKS.index(card[0]) + 1


def is_run(cards):
    return all(a[1] == b[1] and rank(a) == rank(b) + 1 for a, b in pairwise(cards))


def is_spider(position):
    return "waste" not in position


def legal_moves(position):
    piles, moves = position["tableau"], []
    if not is_spider(position):
        for source, pile in [*enumerate(piles), ("w", position["waste"])]:
            moves += (
                [f"{source}>{target}" for target in places_for(position, pile[-1])] if pile else []
            )
        return moves + ["deal"] * bool(position["stock"])
    for source, pile in enumerate(piles):
        for count in range(1, len(pile) - position["face_down"][source] + 1):
            if is_run(pile[-count:]):
                moves += [
                    f"{source}>{target}x{count}"
                    for target, other in enumerate(piles)
                    if target != source and (not other or rank(other[-1]) == rank(pile[-count]) + 1)
                ]
    may_deal = position["stock"] and (all(piles) or sum(map(len, piles)) < 10)
    return moves + ["deal"] * bool(may_deal)


def places_for(position, card):
    def builds_on(top):
        if position["variant"] in BUILD_IN_SUIT:
            return top[1] == card[1] and rank(top) == rank(card) + 1
        return (top[1] in "DH") != (card[1] in "DH") and rank(top) == rank(card) + 1

    places = [n for n, pile in enumerate(position["tableau"]) if not pile or builds_on(pile[-1])]
    return places + ["f"] * (rank(card) - 1 in position["foundations"][card[1]])


def play(position, move):
    position = deepcopy(position)
    piles, stock = position["tableau"], position["stock"]
    if move == "deal":
        for pile in piles if is_spider(position) else [position["waste"]]:
            pile.append(stock.pop(0))
    else:
        source, _, rest = move.partition(">")
        target, _, count = rest.partition("x")
        pile = position["waste"] if source == "w" else piles[int(source)]
        cards = [pile.pop() for _ in range(int(count or 1))][::-1]
        if target == "f":
            heights = position["foundations"][cards[0][1]]
            heights[heights.index(rank(cards[0]) - 1)] += 1
            heights.sort(reverse=True)
        else:
            piles[int(target)] += cards
    for column, pile in enumerate(piles if is_spider(position) else []):
        while True:
            hidden = position["face_down"][column] = min(
                position["face_down"][column], max(len(pile) - 1, 0)
            )
            if len(pile) - hidden < 13 or not is_run(pile[-13:]):
                break
            del pile[-13:]
    return position


def cards_left(position):
    return sum(map(len, [*position["tableau"], position["stock"], position.get("waste", [])]))


def won(position):
    return cards_left(position) == 0


def stuck(position):
    moves = legal_moves(position)
    if is_spider(position) or won(position):
        return not moves and not won(position)
    return set(moves) <= {"deal"} and not any(
        places_for(position, card) for card in position["stock"]
    )


def score(position, moves_made):
    home = 104 - cards_left(position)
    return 500 - moves_made + 100 * (home // 13) if is_spider(position) else home


def winnable(position, limit):
    """Brute force with no pruning at all. None if there are more than `limit` positions."""
    seen, waiting = {str(position)}, [position]
    while waiting:
        position = waiting.pop()
        for move in legal_moves(position):
            child = play(position, move)
            if won(child):
                return True
            if str(child) not in seen:
                seen.add(str(child))
                waiting.append(child)
        if len(seen) > limit:
            return None
    return False
