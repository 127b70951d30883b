"""Agents of a user's own, for the page's menu."""


class Dealer:
    def act(self, observation, mask):
        return int(mask.nonzero()[0][-1])


class Broken:
    def act(self, observation, mask):
        raise RuntimeError("out of luck")
