"""Minari's episodes as columns of transitions."""

from importlib import import_module
from typing import Any

import numpy as np

from tdplay import envs
from tdplay._util.system import require_package
from tdplay._util.tensor_files import Arrays
from tdplay.envs import Spec
from tdplay.envs._base import flattened, split_mask
from tdplay.envs._gymnasium import spec_of_spaces
from tdplay.envs.mdp import WATCHING_WRAPPERS
from tdplay.experience._arrays import UNNAMED, checked_columns

_SPACES = {"observation_space", "action_space"}


def read(dataset: Any) -> tuple[Spec, Arrays]:
    if isinstance(dataset, str):
        dataset = _opened(dataset)
    name = dataset.env_spec.id if dataset.env_spec else UNNAMED
    spec = spec_of_spaces(name, dataset.observation_space, dataset.action_space)
    if name in envs.names() and _is_plain(dataset) and envs.env(name).spec.states == spec.states:
        built_in = envs.env(name).spec
        if (len(built_in.axes), built_in.actions) == (len(spec.axes), spec.actions):
            spec = built_in
    episodes = [_columns(episode) for episode in dataset.iterate_episodes()]
    if not episodes:
        raise ValueError("the Minari dataset has no episodes")
    names = [name for name in episodes[0] if all(name in episode for episode in episodes)]
    return checked_columns({n: np.concatenate([e[n] for e in episodes]) for n in names}, spec)


def _opened(dataset_id: str) -> Any:
    require_package("minari", "opening a dataset by its id", extra="minari")
    minari = import_module("minari")
    storage = import_module("minari.dataset.minari_storage").MinariStorage

    folder = import_module("minari.storage.datasets_root_dir").get_dataset_path(dataset_id) / "data"
    # To learn spaces that it lacks, Minari would import the environment that the file names.
    if folder.exists() and not storage.read_raw_metadata(folder).keys() >= _SPACES:
        raise ValueError(
            f"the Minari dataset {dataset_id} does not state its spaces, so opening it runs code "
            "that it names: if you trust it, pass minari.load_dataset(...) instead of its id"
        )
    return minari.load_dataset(dataset_id)


def _is_plain(dataset: Any) -> bool:
    """Whether its name alone makes the environment, so that an agent may be tested there."""

    def task(spec: Any) -> tuple[Any, ...]:
        options = {name: value for name, value in spec.kwargs.items() if name != "render_mode"}
        wrappers = {wrapper.name for wrapper in spec.additional_wrappers} - WATCHING_WRAPPERS
        return spec.entry_point, options, spec.max_episode_steps, wrappers

    registered = import_module("gymnasium").registry.get(dataset.env_spec.id)
    return registered is not None and task(dataset.env_spec) == task(registered)


def _columns(episode: Any) -> Arrays:
    """An episode of T actions has T + 1 observations."""
    observations, masks = episode.observations, (episode.infos or {}).get("action_mask")
    observations, own_masks = split_mask(observations, None)
    masks = masks if own_masks is None else np.asarray(own_masks)
    states = flattened(observations, len(episode.actions) + 1)
    columns = {
        "state": states[:-1],
        "action": episode.actions,
        "reward": episode.rewards,
        "next_state": states[1:],
        "terminated": episode.terminations,
        "truncated": episode.truncations,
    }
    if masks is not None and len(masks) == len(states):
        columns |= {"legal": masks[:-1], "next_legal": masks[1:]}
    return columns
