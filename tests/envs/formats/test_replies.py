import pytest
from hypothesis import given
from hypothesis import strategies as st

from solitaire_gym import InputError
from solitaire_gym.envs.formats.replies import LONGEST_REPLY, moves_in

ONE_MOVE = [
    "1>0x5",
    " 1 > 0 X 5\n",
    "1->0\N{MULTIPLICATION SIGN}5.",
    "`1→0x5`",
    "- \u201c1>0x5\u201d",
    "> My move is 1>0x5",
    "That frees the king. I'll play 1>0x5!",
    "```text\n1>0x5\n```",
    "2>3x1 is tempting, and so is deal.\r\n1>0x5\r\n",
    "Legal moves:\n- 2>3x1\n- 1>0x5\n\n1>0x5",
    "### **Final answer**: _1>0x5_",
    "I could deal.\n\n**Move:** 1>0x5",
    "I won't deal. Move: 1>0x5",
    "Move:\n\n1>0x5",
    "Answer: the best move is 1>0x5.",
    "Move: 1>0x5 (it does not block 2>3x1)",
    "Move: 1>0x5, because 2>3x1 can wait",
    "Move: 1>0x5\nThis is better than 2>3x1.",
    "Move: 1>0x5\ndeal would be worse",
    "Move: 1>0x5\nNot 2>3x1",
    "Bad move: 2>3x1\nMove: 1>0x5",
    "Move: 2>3x1\nWait, that blocks the ace.\nMove: 1>0x5",
    "Move: 1>0x5<|im_end|>",
    r"\boxed{1>0x5}",
    r"I think \boxed{1>0x5}, and then I may deal.",
    r"I can't deal, so \boxed{1>0x5}",
    r"Dealing is not allowed and the answer is $\boxed{\text{1>0x5}}$.",
    "The move is:\n\\[\n\\boxed{1 \\to 0 \\times 5}\n\\]",
    r"At first \boxed{2>3x1} looked good, but the best is \boxed{1>0x5}",
    "Move: \\boxed{1>0x5}\n\n1>0x5",
    "<answer>1>0x5</answer>",
    "<ANSWER>\nMove: 1&gt;0x5\n</ANSWER>\nGood luck!",
    r"<answer>\boxed{1>0x5}</answer>",
    "It goes in <answer> tags.\n<answer>1>0x5",
    '{"move": "1>0x5"}',
    "{'move': '1>0x5'}",
    '```json\n{\n  "Move": "1\\u003e0x5",\n  "why": "Move: 2>3x1 is {worse}"\n}\n```\nDone.',
    '{"options": [{"move": "2>3x1"}], "answer": "1>0x5", "rejected": {"move": "deal"}}',
    "<think>Move: 2>3x1\n\\boxed{deal}</think>\n1>0x5",
    "Move: 2>3x1\n</think>1>0x5",
    "<|channel|>analysis<|message|>Move: deal<|end|><|channel|>final<|message|>1>0x5<|return|>",
]
TWO_MOVES = [
    "1>0x5, deal",
    "1>0x5\ndeal",
    "Move: 1>0x5 deal",
    "Moves: 1>0x5, and then deal.",
    "I see two.\n**Moves:**\n1. 1>0x5\n2. deal\n\nThat should do.",
    r"\boxed{1>0x5; deal}",
    "<answer>\n- 1>0x5\n- deal\n</answer>",
    '{"moves": ["1>0x5", "deal"]}',
    '["1>0x5", "deal"]',
]
UNCLEAR = {
    "is not a move": [
        "",
        "7♠ onto 8♠",
        "I would not deal",
        "Do not move: 9>5x1",
        "Don't play 9>5x1",
        "Illegal move: 9>5x1",
        "Last move: 9>5x1",
        "Legal moves: 1>0x5, deal",
        "1>0x5 or deal",
        "Move: 1>0x5 or deal",
        "Move: 1>0x5?",
        "Move: 1>0x5 is illegal",
        "Move: not 1>0x5",
        "Move: 1>0x5\nBetter still is the seven.\nMove: the seven",
        "<answer>1>0x5, not deal</answer>",
        r"\boxed{1>0x5",
        '{"move": null, "why": "1>0x5"}',
        '{"avoid": "1>0x5"}',
        "<think>\n1>0x5\n</think>",
    ],
    "casts doubt": [
        r"Do not play \boxed{9>5x1}",
        r"I shouldn't answer <answer>9>5x1</answer>.",
        r"\boxed{9>5x1} would be a mistake.",
        r"Is it \boxed{9>5x1}?",
        "Never play this:\n\n9>5x1",
        "**Options:**\n- 9>5x1",
        "Move: 9>5x1 (or deal)",
        "Move: 9>5x1\nNo, that blocks the ace.",
        "Move: 9>5x1. Actually, deal is better.",
    ],
    "two answers": [
        r"\boxed{1>0x5} or \boxed{deal}",
        "Move: 1>0x5\nMove: deal",
        "Move: 1>0x5\nIt turns a card. My next move is deal.",
        '{"move": "1>0x5", "move": "deal"}',
    ],
    "ends in a list": ["I see these:\n- 1>0x5\n- deal", "Legal moves:\n1. 1>0x5\n2. deal"],
    "before its thinking": ["<think>\nMove: 1>0x5", f"<think>{'so ' * LONGEST_REPLY}\n1>0x5"],
    "JSON is broken": ['{"options": [{"move": "1>0x5"}, {"mo', '{"a":' * 5000],
}


@pytest.mark.parametrize("reply", ONE_MOVE)
def test_the_answer_is_found(reply):
    assert moves_in(reply) == ["1>0x5"]


@pytest.mark.parametrize("reply", TWO_MOVES)
def test_an_answer_may_hold_several_moves(reply):
    assert moves_in(reply) == ["1>0x5", "deal"]


@pytest.mark.parametrize(
    ("reason", "reply"),
    [(reason, reply) for reason, replies in UNCLEAR.items() for reply in replies],
    ids=lambda text: text[:50],
)
def test_what_is_unclear_is_refused_with_the_reason(reason, reply):
    with pytest.raises(InputError, match=reason):
        moves_in(reply)


@given(st.lists(st.sampled_from([*ONE_MOVE, *TWO_MOVES, "<think>"]) | st.text(), max_size=5))
def test_no_thinking_changes_the_answer(thoughts):
    assert moves_in(f"<think>{' '.join(thoughts)}</think>w>f") == ["w>f"]
