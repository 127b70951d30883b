"""An agent of your own. From this folder it also plays as `--agent own_agent:HomeFirst`."""

import numpy as np

import solitaire_gym


class HomeFirst:
    """Maria: send a card home if one can go, else play the waste, else turn the stock."""

    observation = "board"

    def act(self, observation: np.ndarray, mask: np.ndarray) -> int:
        allowed = np.flatnonzero(mask)
        source, target = np.divmod(allowed, 11)  # 10 is the waste, or a foundation; 11 the stock.
        return int(allowed[np.argmax(3 * (target == 10) + 2 * (source == 10) + (source == 11))])


if __name__ == "__main__":
    summary = solitaire_gym.evaluate("maria", [HomeFirst(), "random"], "validation:20")
    for name, result in summary["agents"].items():
        print(f"{name}: {result['mean_score']:.1f} cards home on average")
