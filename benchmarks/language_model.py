"""A small chat model from Hugging Face, beside random and greedy. It needs `transformers`."""

import copy
from functools import cache

import torch
import typer
from rich.console import Console
from transformers import AutoModelForCausalLM, AutoTokenizer

from solitaire_gym import evaluate
from solitaire_gym.evaluation.reports.tables import evaluation_tables

_ROWS = 16


class LocalModel:
    """Sees the instructions and one position at a time, and writes its likeliest tokens."""

    observation = "text"

    def __init__(self, name, tokens):
        self._tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
        self._model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self._tokens, self._opening, self._replies = tokens, cache(self._read), {}

    def act_batch(self, texts, masks, instructions):
        new = sorted(set(texts) - self._replies.keys(), key=lambda text: (len(text), text))
        for first in range(0, len(new), _ROWS):
            some = new[first : first + _ROWS]
            self._replies |= zip(some, self._write(instructions, some), strict=True)
        return [self._replies[text] for text in texts]

    @torch.inference_mode()
    def _read(self, instructions):
        """Every chat opens with the instructions, so the model reads them only once."""
        text = self._chat({"system": instructions})
        ids = self._tokenizer([text], return_tensors="pt").input_ids
        return text, ids, self._model(ids, logits_to_keep=1).past_key_values

    @torch.inference_mode()
    def _write(self, instructions, texts):
        opening, ids, memory = self._opening(instructions)
        chats = [self._chat({"system": instructions, "user": text}) for text in texts]
        endings = [chat.removeprefix(opening) for chat in chats]
        rest = self._tokenizer(endings, padding=True, return_tensors="pt")
        ids = ids.repeat(len(texts), 1)
        (memory := copy.deepcopy(memory)).batch_repeat_interleave(len(texts))
        prompts = torch.cat([ids, rest.input_ids], 1)
        written = self._model.generate(
            prompts,
            attention_mask=torch.cat([torch.ones_like(ids), rest.attention_mask], 1),
            past_key_values=memory,
            max_new_tokens=self._tokens,
            do_sample=False,
        )
        replies = written[:, prompts.shape[1] :]
        return self._tokenizer.batch_decode(replies, skip_special_tokens=True)

    def _chat(self, turns):
        messages = [{"role": role, "content": content} for role, content in turns.items()]
        return self._tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt="user" in turns
        )


def main(
    records: str,
    model: str = "HuggingFaceTB/SmolLM2-135M-Instruct",
    variant: str = "spider1",
    deals: str = "endgame1-test",
    tokens: int = 24,
) -> None:
    """The games go to the file RECORDS, and a second run goes on from it."""
    agents = {"random": "random", "greedy": "greedy", model: LocalModel(model, tokens)}
    summary = evaluate(variant, agents, deals, records=records, resume=True, progress=True)
    Console().print(evaluation_tables(summary))


if __name__ == "__main__":
    typer.run(main)
