"""The four parts of an agent, from presets, TOML files and arguments."""

from tdplay.config._config import Config, read_toml
from tdplay.config._presets import preset, presets

__all__ = ["Config", "preset", "presets", "read_toml"]
