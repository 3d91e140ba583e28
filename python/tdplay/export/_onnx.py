"""Writes an agent's model as an ONNX file."""

from tdplay._util.settings import checked
from tdplay._util.system import PathLike, require_package, write_atomically
from tdplay.agents import Agent, GameAgent
from tdplay.export._metadata import metadata
from tdplay.export._network import network_of

_MOST_BYTES = 2_000_000_000  # a protocol buffer holds 2 GiB, and the metadata needs some


def to_onnx(agent: Agent, path: PathLike, *, note: str = "") -> None:
    """Writes a linear model or a network, atomically. `note` becomes the file's `doc_string`."""
    note = checked("note", note, str)
    if isinstance(agent, GameAgent):
        agent.game.require_contest("ONNX")
    network = network_of(agent)
    arrays = [*(weight for weight, _ in network.layers), *(network.patterns or ())]
    if sum(array.nbytes for array in arrays) > _MOST_BYTES:
        raise ValueError("this model's weights take over 2 GB, which one ONNX file cannot hold")
    require_package("onnx", "writing ONNX", extra="onnx")
    from tdplay.export._onnx_graph import onnx_model

    model = onnx_model(agent, network, metadata(agent))
    model.doc_string = note
    write_atomically(path, model.SerializeToString())
