"""The agents and records that the page offers. Only the command line names a path or a module.

Each has an id that follows from what it is. So after a restart with other arguments, an open page
gets the same one or none.
"""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from solitaire_gym.agents.loading import make_agent, names_weights
from solitaire_gym.agents.protocol import Agent
from solitaire_gym.agents.registry import AGENTS, built_in
from solitaire_gym.agents.solver.limits import Limits
from solitaire_gym.agents.weights import Weights
from solitaire_gym.common.errors import InputError
from solitaire_gym.common.reading import PathLike, at_line, name_of, read_json
from solitaire_gym.common.text import printable
from solitaire_gym.envs.engine.variants import VARIANTS, Variant, find_variant
from solitaire_gym.envs.formats.records import checked_record, fields_of
from solitaire_gym.evaluation.jobs import PlayJob

SOLVER_LIMITS = Limits(seconds=5)
MAX_RECORDS = 200_000


class Offer(NamedTuple):
    """An agent in the menu."""

    spec: str
    title: str
    fair: bool
    variants: Sequence[Variant]

    def note_for(self, variant: Variant) -> str:
        """What the menu adds to its title."""
        if variant in self.variants:
            return "" if self.fair else " (sees all)"
        if len(self.variants) == 1:
            return f" (plays only {self.variants[0].title})"
        return " (not trained for this game)"


class Shelf:
    """What one server offers.

    Args:
        variant: The game to open with. Without it, that of the first record or trained agent.
        agents: Agents to offer first, each as `evaluate` takes it.
        records: A records file.

    Raises:
        InputError: If an agent cannot be made, or the file holds something other than records.
    """

    def __init__(
        self,
        variant: str | None = None,
        agents: Sequence[str] = (),
        records: PathLike | None = None,
    ) -> None:
        self.labels: list[dict[str, Any]] = []
        self._texts: dict[str, str] = {}
        if records is not None:
            self._read(records)
        trained = {spec: Weights.find(spec).variant for spec in agents if names_weights(spec)}
        named = [variant, *(label["variant"] for label in self.labels[:1])]
        named += [each.name for each in trained.values()]
        self.variant = find_variant(next((name for name in named if name is not None), "spider1"))
        self.offers: dict[str, Offer] = {}
        for spec in dict.fromkeys(agents):
            if row := built_in(spec):
                self._offer_built_in(row.name)
                continue
            sees_all = PlayJob(trained.get(spec, self.variant), spec, spec).load()
            variants = [trained[spec]] if spec in trained else VARIANTS
            name = _id_of(str(Path(spec).absolute()))
            self.offers[name] = Offer(spec, printable(spec), not sees_all, variants)
        for name in sorted(AGENTS, key=lambda name: not AGENTS[name].weights):
            self._offer_built_in(name)

    def agent(self, name: str, variant: Variant) -> Agent:
        """Made anew each time, so a run that is still training plays with its latest weights."""
        if name not in self.offers:
            raise InputError("the server no longer has that agent")
        return make_agent(self.offers[name].spec, variant, SOLVER_LIMITS, None)

    def record(self, name: str) -> Any:
        if name not in self._texts:
            raise InputError("the server no longer has that record")
        return json.loads(self._texts[name])

    def _offer_built_in(self, name: str) -> None:
        row = AGENTS[name]
        self.offers[name] = Offer(name, row.title, row.fair, list(filter(row.plays, VARIANTS)))

    def _read(self, path: PathLike) -> None:
        """Replaying every record would take minutes, so all but the first wait until asked for."""
        for line, record in read_json(path):
            text = json.dumps(record, separators=(",", ":"))
            with at_line(path, line):
                if len(self.labels) == MAX_RECORDS:
                    raise InputError(f"the page lists at most {MAX_RECORDS:,} records")
                self.labels.append(label := _label(record) | {"id": _id_of(text)})
                if not self._texts:
                    label["variant"] = checked_record(record)["variant"]
            self._texts[label["id"]] = text
        if not self._texts:
            raise InputError(f"{name_of(path)} holds no records")


def _id_of(text: str) -> str:
    return hashlib.blake2b(ascii(text).encode(), digest_size=8).hexdigest()


def _label(record: Any) -> dict[str, Any]:
    fields = fields_of(record) if isinstance(record, dict) else {}
    if "tableau" not in fields:
        raise InputError("this is not a saved game")
    texts = {key: fields.get(key) for key in ("variant", "agent", "deal")}
    label = {key: None if value is None else printable(value) for key, value in texts.items()}
    return label | {"won": fields.get("won") is True, "played": bool(fields.get("moves"))}
