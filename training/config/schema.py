"""What a training run is: the keys of a config, their defaults and their limits."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    field_validator,
    model_validator,
)

from solitaire_gym.agents.migrations import LATER_KEYS, upgraded_config
from solitaire_gym.agents.planner.network import (
    HIDDEN_WIDTHS,
    NNUE,
    STAGES,
    TORCH_NETWORKS,
    WIDTHS,
    Shape,
)
from solitaire_gym.common.errors import unknown
from solitaire_gym.envs.engine.variants import find_variant, find_variants
from solitaire_gym.training.config.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, unread_by

MAX_ROLLOUT = 2**21
_POLICIES = ("plain", "card-scorer", "move-scorer", "mlp")


def _whole(value: Any) -> Any:
    """YAML reads `1e6` as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _folded(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _known_algorithm(name: str) -> str:
    if name not in ALGORITHMS:
        raise unknown("algorithm", name, ALGORITHMS)
    return name


def _among(sizes: tuple[int, ...]) -> AfterValidator:
    def check(size: int) -> int:
        if size not in sizes:
            raise ValueError(f"choose one of {', '.join(map(str, sizes))}")
        return size

    return AfterValidator(check)


Whole = Annotated[int, BeforeValidator(_whole)]
Count = Annotated[Whole, Field(ge=1, le=10**15)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=0.1)]
Widths = Annotated[list[Annotated[Count, Field(le=4096)]], Field(min_length=1, max_length=8)]
Deals = Annotated[str, BeforeValidator(_as_text)]
Folded = BeforeValidator(_folded)
VariantName = Annotated[str, AfterValidator(lambda name: find_variant(name).name)]


class Section(BaseModel):
    """A part of a config. It takes no unknown key, and no value of another type."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class EnvConfig(Section):
    """The env that PPO trains in."""

    observation: Annotated[Literal["board", "flat"], Folded] = "board"
    reward: Annotated[Literal["shaped", "sparse", "score"], Folded] = "shaped"
    mask_repeats: bool = True
    max_steps: Annotated[Count, Field(le=100_000)] = 1000
    patience: Annotated[Count, Field(le=100_000)] | None = 25


class PolicyConfig(Section):
    """PPO's networks."""

    name: str = "move-scorer"
    actor: Widths = [64, 32]
    critic: Widths = [128, 64]
    kwargs: dict[str, JsonValue] = {}

    @field_validator("name")
    @classmethod
    def _known(cls, name: str) -> str:
        if ":" not in name and _folded(name) not in _POLICIES:
            raise ValueError(f"choose {', '.join(_POLICIES)}, or module:Class for your own")
        return name.strip() if ":" in name else str(_folded(name))


class PPOConfig(Section):
    """PPO's rollouts and updates."""

    envs: Annotated[Count, Field(le=65_536)] = 512
    rollout_steps: Count = 32
    batch_size: Annotated[Count, Field(ge=2)] = 1024
    epochs: Annotated[Count, Field(le=100)] = 1
    learning_rate: Rate = 2e-3
    final_learning_rate: Annotated[float, Field(ge=0, le=0.1)] = 0.0
    entropy: Fraction = 0.012
    final_entropy: Fraction = 0.002
    gamma: Fraction = 0.998
    gae_lambda: Fraction = 0.9
    clip_range: Annotated[float, Field(gt=0, le=1)] = 0.2
    value_weight: Annotated[float, Field(ge=0, le=100)] = 0.5
    max_grad_norm: Annotated[float, Field(gt=0, le=1000)] = 0.5
    sure_value: Annotated[float, Field(gt=0, le=1)] = 1.0
    luck_weight: Annotated[float, Field(ge=0, le=10_000)] = 0.0
    retries: Annotated[int, Field(ge=0, le=1000)] = 0

    @property
    def is_guided(self) -> bool:
        """Whether the planner's network watches the games."""
        return self.sure_value < 1 or self.luck_weight > 0 or self.retries > 0

    @model_validator(mode="after")
    def _minibatches_are_sound(self) -> Self:
        rollout = self.envs * self.rollout_steps
        if rollout > MAX_ROLLOUT:
            raise ValueError(f"envs * rollout_steps must be at most {MAX_ROLLOUT:,}")
        if rollout % self.batch_size == 1:
            raise ValueError(
                f"envs * rollout_steps ({rollout}) leaves a last minibatch of one sample, which "
                "would turn the weights into NaN; change batch_size"
            )
        return self


class ImitationConfig(Section):
    """The first part of a PPO run, which imitates the planner."""

    share: Fraction = 0.0
    nodes: Annotated[Count, Field(le=10_000)] = 1000
    move_cost: Fraction = 0.01
    learning_rate: Rate = 1.5e-3

    @model_validator(mode="after")
    def _has_a_share(self) -> Self:
        if self.model_fields_set and "share" not in self.model_fields_set:
            raise ValueError("give share, the part of the run that imitates the planner")
        return self


class SelfPlayConfig(Section):
    """Learning the planner's value network from its own games."""

    network: str = NNUE
    kwargs: dict[str, JsonValue] = {}
    width: Annotated[Whole, _among(WIDTHS)] = Shape().width
    hidden: Annotated[Whole, _among(HIDDEN_WIDTHS)] = Shape().hidden
    stages: Annotated[Count, Field(le=STAGES)] = Shape().stages
    tables: Annotated[list[Annotated[str, Folded]], Field(min_length=1)] | None = None
    nodes: Annotated[Count, Field(le=10_000)] = 100
    final_nodes: Annotated[Count, Field(le=10_000)] = 250
    games: Annotated[Count, Field(le=4096)] = 48
    memory: Annotated[Count, Field(le=2_000_000)] = 16_000
    reuse: Annotated[float, Field(gt=0, le=100)] = 1.5
    batch_size: Annotated[Count, Field(ge=2, le=65_536)] = 64
    learning_rate: Rate = 2e-4
    final_learning_rate: Rate = 1e-5
    averaging: Annotated[float, Field(gt=0, le=1)] = 0.15
    final_averaging: Annotated[float, Field(gt=0, le=1)] = 0.005
    td_lambda: Fraction = 0.15
    win_weight: Fraction = 0.7
    final_win_weight: Fraction = 0.95
    sampled_deals: Annotated[Whole, Field(ge=0, le=100)] = 0
    luck_samples: Annotated[Whole, Field(ge=0, le=1000)] = 0
    sure_value: Annotated[float, Field(gt=0, le=1)] = 1.0
    restarts: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    myopic_games: Annotated[Whole, Field(ge=0, le=10**15)] = 0

    @property
    def most_nodes(self) -> int:
        return max(self.nodes, self.final_nodes)

    @property
    def shape(self) -> Shape:
        return Shape(self.width, self.hidden, self.stages)

    @field_validator("network")
    @classmethod
    def _known(cls, name: str) -> str:
        if ":" not in name and _folded(name) not in (built_in := (NNUE, *TORCH_NETWORKS)):
            raise ValueError(f"choose {', '.join(built_in)}, or module:Class for your own")
        return name.strip() if ":" in name else str(_folded(name))

    @model_validator(mode="after")
    def _takes_its_keywords(self) -> Self:
        if self.kwargs and self.network == NNUE:
            raise ValueError(f"kwargs are for a torch network, and not for {NNUE}")
        if (self.shape != Shape() or self.tables) and self.network != NNUE:
            raise ValueError(f"width, hidden, stages and tables are for {NNUE}; use kwargs")
        return self


class Stage(Section):
    """The variants that PPO's games take in turn, from a step on."""

    step: Annotated[Whole, Field(ge=0, le=10**15)]
    variants: Annotated[list[VariantName], Field(min_length=1)]


class ValidationConfig(Section):
    """The games that choose the best weights."""

    deals: Deals = "validation:500"
    every: Count = 1_000_000


class Config(Section):
    """A whole run. `docs/training.md` explains each key."""

    variant: VariantName
    algorithm: Annotated[str, Folded, AfterValidator(_known_algorithm)] = DEFAULT_ALGORITHM
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 0
    steps: Count | None = None
    minutes: Annotated[float, Field(gt=0, le=10**7)] | None = None
    start_from: str | None = None
    deals: Deals | None = None
    curriculum: list[Stage] = []
    device: Annotated[Literal["auto", "cpu", "cuda"], Folded] = "auto"
    threads: Annotated[Count, Field(le=256)] = 1
    env: EnvConfig = EnvConfig()
    policy: PolicyConfig = PolicyConfig()
    ppo: PPOConfig = PPOConfig()
    imitation: ImitationConfig = ImitationConfig()
    self_play: SelfPlayConfig = SelfPlayConfig()
    validation: ValidationConfig = ValidationConfig()

    @model_validator(mode="before")
    @classmethod
    def _of_any_release(cls, data: Any) -> Any:
        return upgraded_config(data) if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.steps is None and self.minutes is None:
            raise ValueError("give steps, minutes or both, so that the run ends")
        for key in unread_by(self.algorithm):
            if key in self.model_fields_set and "algorithm" not in self.model_fields_set:
                reader = next(name for name, row in ALGORITHMS.items() if key in row.reads)
                raise ValueError(f"the {key} section has no effect without algorithm: {reader}")
        if self.imitation.share and self.algorithm != "ppo":
            raise ValueError("imitation has no effect without algorithm: ppo")
        return self

    @model_validator(mode="after")
    def _curriculum_can_be_played(self) -> Self:
        steps = [stage.step for stage in self.curriculum]
        if steps != sorted(set(steps)):
            raise ValueError("the steps of the curriculum must rise")
        for stage in self.curriculum:
            find_variants([self.variant, *stage.variants])
            if len(stage.variants) > self.ppo.envs:
                raise ValueError(f"the curriculum mixes more than ppo.envs games at {stage.step:,}")
        if self.curriculum and (self.policy.name == "card-scorer" or self.imitation.share):
            raise ValueError("a card scorer or imitation needs one planner, and so no curriculum")
        if self.curriculum and self.ppo.is_guided:
            raise ValueError(
                "sure_value, luck_weight and retries need one planner, and so no curriculum"
            )
        return self

    @model_validator(mode="after")
    def _tables_are_known(self) -> Self:
        for name in self.self_play.tables or ():
            from solitaire_gym.agents.planner.family import FEATURE_TABLES

            if name not in (known := FEATURE_TABLES[find_variant(self.variant).family]):
                raise unknown("table of features", name, known)
        return self

    def ignored_keys(self) -> list[str]:
        """The dotted keys that were given, but that this algorithm does not read."""
        is_compiled = self.algorithm == "self-play" and self.self_play.network == NNUE
        ignored = ["device"] * (is_compiled and self.device == "cuda")
        for key in unread_by(self.algorithm):
            value, default = getattr(self, key), Config.model_fields[key].default
            if not isinstance(value, Section):
                ignored += [key] * (value != default)
                continue
            # A run's saved config spells out every key, so there only the changed ones count.
            is_complete = value.model_fields_set | LATER_KEYS >= set(type(value).model_fields)
            ignored += [
                f"{key}.{inner}"
                for inner in sorted(value.model_fields_set)
                if not is_complete or getattr(value, inner) != getattr(default, inner)
            ]
        return ignored
