"""Finding the answer in a language model's reply.

Thinking is dropped, the rest is put in one spelling, and its last answer counts. The words around
an answer can cast doubt on it, but they never supply a move.
"""

import json
import re
from functools import partial

from solitaire_gym.common.errors import InputError, quote

LONGEST_REPLY = 100_000
"""Thinking aside, only the last so many characters are read."""
_LONGEST_ENDING = 2000
"""An answer that nothing marks is looked for among the last so many."""

_pattern = partial(re.compile, flags=re.MULTILINE | re.DOTALL)

_THINK = r"(?:think|thinking|thought|reasoning|analysis|scratchpad)"
_THINKING_STARTS = _pattern(rf"<{_THINK}>|\[think\]|<\|channel\|>analysis")
_THINKING_ENDS = _pattern(rf"</{_THINK}>|\[/think\]|<\|channel\|>final")

_JSON_STARTS = _pattern(r'\{\s*"')
_JSON_KEYS = ("move", "moves", "action", "actions", "answer", "final_answer")
_JSON = json.JSONDecoder(object_pairs_hook=tuple, strict=False)

_SPELLINGS = [
    (_pattern(r"<\|\w+\|>|</s>|```\w*$|\r"), ""),
    (_pattern(r"\\(?:text|math)\w*\{([^{}]*)\}"), r"\1"),
    (_pattern(r"\\boxed\s*\{((?:[^{}]|\{[^{}]*\})*+)\}"), r"<answer>\1</answer>"),
    (_pattern(r"[-=]>|\N{RIGHTWARDS ARROW}|&gt;|\\(?:to|rightarrow|gt)(?![a-z])"), ">"),
    (_pattern(r"\N{MULTIPLICATION SIGN}|\\times"), "x"),
    (_pattern(r"n['\u2019]t\b"), " not"),
    (_pattern(r"""(?:[`*_#$"'{}\[\]\u2018-\u201d\ufeff]|\\[()\[\],; ]|[^\S\n])++"""), " "),
    (_pattern(r"^[-+> \N{BULLET}]+| (?=$|[.,:!?])"), ""),
]

_MOVE = r"\b(?:deal|(?:\d+|w) ?> ?(?:\d+|f)(?: ?x ?\d+)?)\b"
_JOIN = r"(?:[ ,;]|\n(?!\n)|then\b|and\b|\d+[.)] )"
_MOVES = rf"(?:1[.)] )?{_MOVE}(?:{_JOIN}++{_MOVE})*"
_SENTENCE_STARTS = r"(?:^|(?<=[.!?;] ))"
_FILLER = r"(?:(?:so|thus|therefore|my|our|the|your|final|best|chosen|selected),? ){0,4}"
_NOUN = r"(?:moves?|actions?|answer)"
_LEAD_IN = rf"{_FILLER}(?:(?:next )?{_NOUN}(?: is)?|(?:i (?:will |ll )?)?(?:play|move|choose)):? ?"
_REMARK = r"(?:$|[.!]| ?[(\u2013\u2014]| - |,? (?:because|since|as|which|to|so)\b)"

_MARKED = _pattern(
    rf"<answer>((?:(?!</?answer>).)*+)</answer>|<answer>\s*({_MOVES})\Z"  # Often a stop sequence.
    rf"|{_SENTENCE_STARTS}{_FILLER}{_NOUN}(?: is)?:\s*+(?:({_MOVES})(?={_REMARK})|([^\n<]+))"
)
_UNMARKED = _pattern(rf"(?:^|{_SENTENCE_STARTS}{_LEAD_IN})({_MOVES})[.!]?\Z")
_ONLY_MOVES = _pattern(rf"\s*(?:{_LEAD_IN})?\s*({_MOVES})[.!]?\s*")
_ONLY_JOINS = _pattern(rf"(?:{_JOIN}|or\b|\W)*+")

_CLAUSE_ENDS = _pattern(r"[.!?,;]|(?<![:\n])\n|\b(?:so|but|and|answer is)\b")
_DOUBT_BEFORE = _pattern(
    r"\b(?:not|never|cannot|avoid|instead of|rather than|if|could|bad|wrong|illegal|mistake)\b"
    r"|\b(?:option|candidate|alternative|example|(?:legal|possible|available) move(?=s))s?:"
)
_DOUBT_AFTER = _pattern(
    r"\A[ ,(]*(?:\?|or\b|(?:(?:is|would be) (?:an? )?)?(?:bad|wrong|illegal|mistake)\b|is not\b)"
    rf"|(?:{_SENTENCE_STARTS}|\A\W+)(?:but )?(?:wait\b|no,|no wait|actually|on second thought)"
)


def moves_in(reply: str) -> list[str]:
    """The moves of a reply's answer, in order.

    Raises:
        InputError: There is no answer, or it is unclear. The message is meant for the model.
    """
    text = _with_json_tagged(_without_thinking(reply.lower())[-LONGEST_REPLY:])
    for pattern, spelling in _SPELLINGS:
        text = pattern.sub(spelling, text)
    *earlier, answer = _answers(text := text.strip())
    if not (moves := _moves(answer)):
        raise InputError(f"{quote(_body(answer))} is not a move, nor a list of moves")
    before = earlier[-1].end() if earlier else 0
    if earlier and _moves(earlier[-1]) not in ([], moves):
        is_correction = not _ONLY_JOINS.fullmatch(text, before, answer.start())
        if answer.re is _UNMARKED or not is_correction:
            raise InputError("the reply has two answers: give one, with all its moves in order")
    clause = _CLAUSE_ENDS.split(text[before : answer.start()])[-1]
    if _DOUBT_BEFORE.search(clause) or _DOUBT_AFTER.search(text[answer.end() :]):
        raise InputError(f"the reply casts doubt on {moves[0]}: end it with the move to make")
    return moves


def _without_thinking(reply: str) -> str:
    """What follows the last thinking. A chat template may have opened that already."""
    spoken: str = _THINKING_ENDS.split(reply)[-1]
    if _THINKING_STARTS.search(spoken):
        raise InputError("the reply ends before its thinking does")
    return spoken


def _with_json_tagged(text: str) -> str:
    """Each JSON object gives way to the answers in it, so that its other values are not read."""
    parts, end = [], 0
    while start := _JSON_STARTS.search(text, end):
        parts.append(text[end : start.start()])
        try:
            fields, end = _JSON.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            raise InputError("the reply's JSON is broken or cut off") from None
        parts += [f"<answer>{value}</answer>" for key, value in fields if key in _JSON_KEYS]
    return "".join(parts) + text[end:]


def _answers(text: str) -> list[re.Match[str]]:
    """The answers that are marked as such, and then a last line of moves."""
    answers = list(_MARKED.finditer(text))
    first = max(answers[-1].end() if answers else 0, len(text) - _LONGEST_ENDING)
    if ending := _UNMARKED.search(text, first):
        if ending.start() and "\n" in _body(ending):
            raise InputError("the reply ends in a list: put the moves to make after 'Move:'")
        answers.append(ending)
    if not answers:
        raise InputError("the last line is not a move: end with 'Move:' and a legal move")
    return answers


def _body(answer: re.Match[str]) -> str:
    return "".join(answer.groups("")).strip()


def _moves(answer: re.Match[str]) -> list[str]:
    """None at all, if the answer holds anything else."""
    listed = _ONLY_MOVES.fullmatch(_body(answer))
    return [move.replace(" ", "") for move in re.findall(_MOVE, listed[1])] if listed else []
