"""Tells programs from people by their user agent."""

from pathlib import Path

import yaml


class Bots:
    def __init__(self, rules: str) -> None:
        self.names: list[str] = yaml.safe_load(Path(rules).read_text())["bots"]

    def knows(self, agent: str) -> bool:
        return any(name in agent.lower() for name in self.names)
