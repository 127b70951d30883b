"""Describes the public surface as plain data. `surface.json` is what it gave for release 0.1.0."""

import dataclasses
import inspect
from importlib.resources import files

import gymnasium as gym
import typer.main
from starlette.testclient import TestClient

import solitaire_gym
from solitaire_gym import Game
from solitaire_gym.cli import app
from solitaire_gym.play.server import make_app


def key_paths(value, prefix=""):
    """The dotted path of every key in nested dicts and lists."""
    if isinstance(value, list):
        return sorted({path for item in value for path in key_paths(item, prefix)})
    if not isinstance(value, dict):
        return []
    return sorted(
        path
        for key, item in value.items()
        for path in (f"{prefix}{key}", *key_paths(item, f"{prefix}{key}."))
    )


def public_objects():
    """The package's names, and the classes of what they and `gym.make` hand out."""
    won = Game.from_dict(
        {"variant": "spider1", "tableau": [[f"{r}S" for r in "KQJT98765432"], ["AS"], *[[]] * 8]}
        | {"stock": []}
    )
    return {name: getattr(solitaire_gym, name) for name in solitaire_gym.__all__} | {
        "env": type(gym.make("Maria-v0").unwrapped),
        "vector_env": type(gym.make_vec("Maria-v0").unwrapped),
        "Solution": type(solitaire_gym.solve(won, max_nodes=1000)),
        "Hint": type(solitaire_gym.hint(won, max_nodes=1000)),
    }


def members(cls):
    """The public attributes that this package, and no library, gives to a class."""
    own = [base for base in cls.__mro__ if base.__module__.startswith("solitaire_gym")]
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    names = {name for base in own for name in vars(base)} | {field.name for field in fields}
    return sorted(name for name in names if not name.startswith("_"))


def parameters(function):
    return [
        {"name": each.name, "kind": each.kind.name}
        | ({} if each.default is each.empty else {"default": repr(each.default)})
        for each in inspect.signature(function).parameters.values()
    ]


def commands():
    """Each command's arguments in order, and its flags, with whether each must be given."""
    return {
        name: {
            "arguments": [
                each.required for each in command.params if each.param_type_name == "argument"
            ],
            "flags": {
                flag: {
                    "required": each.required,
                    "takes_value": not each.is_flag,
                    "default": each.default,
                }
                for each in command.params
                if each.param_type_name == "option"
                for flag in (*each.opts, *each.secondary_opts)
            },
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def route_keys(record):
    """The keys of each route's answer to an ordinary request."""
    game = {"variant": "spider1", "deal": "7", "moves": ["deal"]}
    requests = {
        "deal": {"variant": "maria", "kind": "numbered", "number": "7"},
        "view": game,
        "hint": game | {"fair": False},
        "agent": game | {"agent": "ppo"},
        "open": {"text": record},
        "save": game,
    }
    with TestClient(make_app(8765), base_url="http://127.0.0.1:8765") as client:
        client.get("/").raise_for_status()
        return {
            route: key_paths(client.post(f"/api/{route}", json=body).raise_for_status().json())
            for route, body in requests.items()
        }


def summary_keys():
    return {
        "evaluate": key_paths(
            solitaire_gym.evaluate("spider1", ["greedy", "solver"], "0-1", max_nodes=200_000)
        ),
        "solve_deals": key_paths(solitaire_gym.solve_deals("spider1", "0-1", max_nodes=200_000)),
    }


def info_keys():
    env, envs = gym.make("Maria-v0"), gym.make_vec("Maria-v0", num_envs=2)
    vec_env = solitaire_gym.SolitaireVecEnv("maria", 2, max_steps=1)
    vec_env.reset()
    return {
        "reset": sorted(env.reset(seed=0)[1]),
        "step": sorted(env.step(0)[-1]),
        "vector reset": sorted(envs.reset(seed=0)[1]),
        "vector step": sorted(envs.step([0, 0])[-1]),
        "VecEnv end": key_paths(vec_env.step([0, 0])[-1]),
    }


def shipped_files():
    folders = {"configs": ".yaml", "seeds": ".txt", "agents/shipped": ".safetensors"}
    return {
        f"{folder}/{file.name}": file
        for folder, suffix in folders.items()
        for file in (files("solitaire_gym") / folder).iterdir()
        if file.name.endswith(suffix)
    }
