"""The plain network as a policy for sb3-contrib's MaskablePPO."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from torch import Tensor

from solitaire_gym.agents.plain.network import PlainNetwork
from solitaire_gym.agents.plain.tokens import Moves, Tokeniser, Tokens, at
from solitaire_gym.agents.ppo.own_policy import NEVER, BoardPolicy
from solitaire_gym.common.errors import InputError, whole_number
from solitaire_gym.envs.engine.rules import MEANINGS
from solitaire_gym.envs.observations.board import BOARD_SIZE
from solitaire_gym.envs.observations.reading import boards_of

_WIDEST = 4096


class Reading(NamedTuple):
    """Some positions, as given and as the network takes them."""

    boards: Tensor
    masks: Tensor
    tokens: Tokens
    moves: Moves
    tokeniser: Tokeniser

    @classmethod
    def of(cls, boards: Tensor, masks: Tensor, tokeniser: Tokeniser) -> "Reading":
        tokens = tokeniser.tokens(boards)
        return cls(boards, masks, tokens, tokeniser.moves(boards, masks, tokens), tokeniser)

    def part(self, games: slice) -> "Reading":
        if len(boards := self.boards[games]) == len(self.boards):
            return self
        return self.of(boards, self.masks[games], self.tokeniser)


class PlainPolicy(BoardPolicy):
    """A policy for `MaskablePPO` that reads the observation and the mask, and nothing else.

    It takes either observation, with no normalising. `"board"` is faster.

    Args:
        *args: The spaces and the schedule, which `MaskablePPO` gives.
        card_width: The size of a card's vector. This and the rest go in `policy_kwargs`.
        pile_width: The size of a pile's vector. A position's is twice that.
        **kwargs: The keywords of `MoveScorerPolicy`, but for `variant`.

    Raises:
        InputError: A features extractor is given, or the actions are of no game here.
    """

    last_input: Reading
    """What `forward` last chose from. `evaluate_actions` takes a list of such as observations."""

    def __init__(
        self, *args: Any, card_width: int = 16, pile_width: int = 32, **kwargs: Any
    ) -> None:
        self._sizes = {"card_width": card_width, "pile_width": pile_width}
        for name, width in self._sizes.items():
            whole_number(name, width, 1, _WIDEST)
        super().__init__(*args, **kwargs)

    def make_layers(self, actor: Sequence[int], critic: Sequence[int]) -> None:
        """Make the network. The number of actions tells the family."""
        families = {len(actions): family for family, actions in MEANINGS.items()}
        if (family := families.get(getattr(self.action_space, "n", 0))) is None:
            raise InputError(f"no game here has the actions {self.action_space}")
        self.network = PlainNetwork(
            family, actor, critic, **self._sizes, activation=self.activation_fn
        )

    def own_keywords(self) -> dict[str, Any]:
        """The keywords that `save` stores besides those of the stock policy."""
        return super().own_keywords() | self._sizes

    def forward(
        self, obs: Any, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Choose an action for each board. Returns the actions, values and log-probabilities."""
        read = self.last_input = self._read(obs, action_masks)
        (log_probs, values), moves = self.network(read.tokens, read.moves), read.moves
        # The Gumbel-max way to sample.
        noisy = log_probs.detach() - (
            0 if deterministic else (-torch.rand_like(log_probs).log()).log()
        )
        is_best = noisy == at(_for_each_game(noisy, read, "amax"), moves.games)
        actions = _for_each_game(
            moves.actions.where(is_best, read.masks.shape[1] - 1), read, "amin"
        )
        return actions, values, _of_actions(log_probs, read, actions)

    def evaluate_actions(
        self, obs: Tensor | list[Reading], actions: Tensor, action_masks: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the values, the actions' log-probabilities, and the entropies."""
        parts, results = obs if isinstance(obs, list) else [self._read(obs, action_masks)], []
        for read, taken in zip(parts, actions.split([len(x.boards) for x in parts]), strict=True):
            log_probs, values = self.network(read.tokens, read.moves)
            entropy = _for_each_game(-log_probs.exp() * log_probs, read, "sum")
            results.append((values, _of_actions(log_probs, read, taken), entropy))
        values, log_probs, entropy = map(torch.cat, zip(*results, strict=True))
        return values, log_probs, entropy

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        """The distribution over all actions for each board."""
        read = self._read(obs, action_masks)
        log_probs, _ = self.network(read.tokens, read.moves)
        logits = log_probs.new_full(read.masks.shape, NEVER).index_put(read.moves[:2], log_probs)
        return self.action_dist.proba_distribution(logits)

    def predict_values(self, obs: Any) -> Tensor:
        """The critic's value for each board. No mask changes it."""
        tokens = self.network.tokeniser.tokens(self._boards(obs))
        values: Tensor = self.network.critic(self.network.encoder(tokens)[-1])
        return values

    def _read(self, obs: Tensor, masks: Any) -> Reading:
        shape = len(obs), len(self.network.tokeniser.meanings)
        masks = torch.ones(shape) if masks is None else torch.as_tensor(masks).reshape(shape)
        return Reading.of(
            self._boards(obs), masks.to(obs.device, torch.bool), self.network.tokeniser
        )

    def _boards(self, obs: Tensor) -> Tensor:
        if obs.shape[1] == BOARD_SIZE:
            return obs.to(torch.int8)
        return torch.as_tensor(boards_of(obs.cpu().numpy()), device=obs.device)


def _for_each_game(values: Tensor, read: Reading, reduction: str) -> Tensor:
    """From a value for each move. A game with no move gets 0."""
    zeros = values.new_zeros(len(read.boards))
    return zeros.scatter_reduce(0, read.moves.games, values, reduction, include_self=False)


def _of_actions(log_probs: Tensor, read: Reading, actions: Tensor) -> Tensor:
    taken = log_probs * (read.moves.actions == at(actions, read.moves.games))
    is_allowed = read.masks.gather(1, actions[:, None])[:, 0]
    return _for_each_game(taken, read, "sum").where(is_allowed, NEVER)
