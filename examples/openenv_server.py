"""Serve the text game to trainers through OpenEnv. It needs `pip install openenv`.

    python examples/openenv_server.py --env-id Spider1Suit-v0 --deals endgame1 --port 8000

Each client has a game of its own, and clients that reset with the same seed get the same deal:

    with GenericEnvClient(base_url="http://127.0.0.1:8000").sync() as env:
        instructions = env.reset(seed=0).observation["instructions"]
        result = env.step({"reply": "Move: 3>7x2"})
"""

from functools import partial

import gymnasium as gym
import typer
import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app

import solitaire_gym


class Reply(Action):
    reply: str


class View(Observation):
    instructions: str
    text: str
    legal_moves: list[str]
    refusal: str
    won: bool


class Solitaire(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, env_id, deals):
        super().__init__()
        self.env, self.episode = solitaire_gym.TextPlay(gym.make(env_id, deals=deals)), State()

    def reset(self, seed=None, episode_id=None):
        self.episode = State(episode_id=episode_id)
        return self.view(*self.env.reset(seed=seed))

    def step(self, action, timeout_s=None):
        text, reward, _, _, info = self.env.step(action.reply)
        self.episode.step_count += 1
        return self.view(text, info, reward)

    @property
    def state(self):
        return self.episode

    def view(self, text, info, reward=None):
        """The rest of `info` stays here, since its deal number tells the hidden cards."""
        return View(
            instructions=self.env.instructions,
            text=text,
            legal_moves=info["legal_moves"],
            refusal=info["refusal"],
            won=info["is_success"],
            reward=reward,
            done=bool(info["end"]),
        )


def main(
    env_id: str = "Spider1Suit-v0", deals: str = "endgame1", port: int = 8000, clients: int = 256
):
    make = partial(Solitaire, env_id, deals)
    warm = make()  # Compile now, or the first client would time out.
    warm.step(Reply(reply=warm.reset().legal_moves[0]))
    app = create_fastapi_app(make, Reply, View, max_concurrent_envs=clients)
    uvicorn.run(app, host="127.0.0.1", port=port)


if __name__ == "__main__":
    typer.run(main)
