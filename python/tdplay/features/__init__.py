"""Encoders: what a model sees of a position, or of a task's observation.

A game shows a position as cells, from the view of the side to move. State 0 is an empty cell.
"""

from tdplay.features._boards import BoardFeatures, NTuples, OneHot, StateKeys, Tesauro, Unary
from tdplay.features._tasks import RBF, Bins, Function, Kanerva, Planes, Raw, Tiles

__all__ = [
    "RBF",
    "Bins",
    "Function",
    "Kanerva",
    "NTuples",
    "OneHot",
    "Planes",
    "Raw",
    "StateKeys",
    "Tesauro",
    "Tiles",
    "Unary",
]

Features = BoardFeatures | Tiles | Bins | RBF | Kanerva | Raw | Planes | Function
