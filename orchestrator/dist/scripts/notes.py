"""Warnings about what a distribution holds or lacks. The tool prints them."""

from collections.abc import Iterable

from checkout import Checkout, Standing


class Notes:
    def __init__(self) -> None:
        self.texts: list[str] = []

    def add(self, text: str) -> None:
        self.texts.append(text)

    def add_list(self, heading: str, items: Iterable[str]) -> None:
        """Nothing is said of an empty list."""
        if listed := sorted(set(items)):
            self.add("\n  ".join([f"{heading}:", *listed]))

    def add_uncommitted(self, kind: str, checkout: Checkout, shipped: list[str]) -> None:
        """A fresh clone would give a distribution without these."""
        for standing in (Standing.UNTRACKED, Standing.IGNORED):
            names = (name for name in shipped if checkout.standing(name) is standing)
            self.add_list(f"the {kind} holds these {standing.value} files; commit or remove them", names)
