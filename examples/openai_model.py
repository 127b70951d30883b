"""Evaluate a model behind an OpenAI-compatible address. It needs `pip install openai`.

    python examples/openai_model.py http://localhost:8000/v1 MODEL --jobs 4

A key is read from OPENAI_API_KEY. After a failure or Ctrl-C, the same command goes on.
"""

import os
from functools import cached_property

import typer
from openai import OpenAI

import solitaire_gym


class ChatModel:
    observation = "text"

    def __init__(self, address, model):
        self.address, self.model = address, model

    @cached_property  # Each process makes its own.
    def client(self):
        return OpenAI(base_url=self.address, api_key=os.environ.get("OPENAI_API_KEY") or "none")

    def act(self, text, mask, instructions):
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        completion = self.client.chat.completions.create(model=self.model, messages=messages)
        return completion.choices[0].message.content or ""


def main(
    address: str,
    model: str,
    variant: str = "spider1",
    deals: str = "endgame1-test",
    records: str = "games.jsonl",
    jobs: int = 1,
):
    agents = {model: ChatModel(address, model)}
    try:
        summary = solitaire_gym.evaluate(
            variant, agents, deals, records=records, resume=True, jobs=jobs, progress=True
        )
    except solitaire_gym.InputError as error:
        raise SystemExit(f"error: {error}") from None
    figures = summary["agents"][model]
    wins = "{rate:.1%} ({low:.1%} to {high:.1%})".format(**figures["wins"])
    print(f"{model} wins {wins} of {summary['deals']} deals, with {figures['refusals']} refusals")


if __name__ == "__main__":
    typer.run(main)
