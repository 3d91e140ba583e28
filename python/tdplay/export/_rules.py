"""A game's rules as the text of a module that needs only NumPy."""

import ast
import inspect
import pickle
import sys
from collections.abc import Iterator
from importlib.resources import files
from types import ModuleType

from msgspec.structs import astuple

from tdplay.games import Game
from tdplay.games.user_games import OpenSpielGame, PlainGame, UserGame
from tdplay.games.user_games._description import setting
from tdplay.games.user_games._plain import takes_viewer


def template(name: str) -> ast.Module:
    return ast.parse(template_text(name))


def template_text(name: str) -> str:
    return (files("tdplay.export.templates") / f"{name}.py").read_text("utf-8")


def rules_text(game: Game, view: str) -> str:
    """Its last statement makes `rules`."""
    if isinstance(game, OpenSpielGame):
        raise ValueError("an OpenSpiel game's rules are C++, which a program cannot hold: use ONNX")
    if isinstance(game, UserGame):
        return _own_rules(game)
    kind, arguments = game.entry.in_python, astuple(game.entry.parameters_in(game.name, {}))
    if kind is None:
        raise ValueError(f"the rules of {game.name} are not written in Python: use ONNX")
    has_dice = game.native.has_chance()
    arguments += (game.native.max_score(),) * game.entry.is_backgammon
    source = _needed(template("dice" if has_dice else "grids"), kind)
    return f"{source}\nrules = {kind}(*{(view, *arguments)!r})"


def _own_rules(game: UserGame) -> str:
    rules = game.rules
    kind = rules if isinstance(rules, type | ModuleType) else type(rules)
    try:
        source = ast.parse(inspect.getsource(inspect.getmodule(kind) or kind))
        if "." in getattr(kind, "__qualname__", ""):
            raise TypeError("it is defined inside a function or another class")
    except (OSError, TypeError) as error:
        raise ValueError(
            f"cannot find the source of {game.name}: put it in a file ({error})"
        ) from None
    if isinstance(kind, ModuleType):
        names = {name for name in vars(kind) if name in _MEMBERS}
        own, made = _needed(source, *names), "__import__('sys').modules[__name__]"
    else:
        own, made = _needed(source, kind.__name__), kind.__name__
    if isinstance(game, PlainGame):
        own += f"\nown_rules = object.__new__({made})"
        if settings := getattr(rules, "__dict__", None):
            own += f"\nvars(own_rules).update(__import__('pickle').loads({_pickled(settings)!r}))"
        adapter, arguments = "PlainRules", f"own_rules, {takes_viewer(rules.cells)}"
    else:
        cells = len(game.view("board").states)
        most = setting(rules, "max_successors", int, max(128, 2 * cells))
        adapter, arguments = "ArrayRules", f"{made}, {most}, {cells}"
    # The adapter has a namespace of its own, so that none of its names hides one of the user's.
    helper = _needed(template("adapters"), adapter)
    return f"{own}\nexec({helper!r}, adapters := {{}})\nrules = adapters[{adapter!r}]({arguments})"


_MEMBERS = {"start", "successors", "outcome", "mover", "cells", "reward", "move_name", "key"}
_MEMBERS |= {"chances", "is_chance"}


def _pickled(settings: dict[str, object]) -> bytes:
    try:
        return pickle.dumps(settings, protocol=4)
    except Exception as error:
        raise ValueError(f"cannot write the attributes of the game's object: {error}") from None


def _needed(module: ast.Module, *names: str) -> str:
    """The statements that make these names and all that they use. Nothing else in the file runs."""
    statements = [each for statement in module.body for each in _single_imports(statement)]
    numba = {name for each in statements if _source(each) == "numba" for name in _made(each)}
    statements = [_WithoutNumba(numba).visit(each) for each in statements]
    wanted, kept = set(names), set[int]()
    while more := {n for n, each in enumerate(statements) if _made(each) & wanted} - kept:
        kept |= more
        wanted |= {name for n in more for name in _used(statements[n])}
    chosen = [
        each for n, each in enumerate(statements) if n in kept or _source(each) == "__future__"
    ]
    for node in (node for each in chosen for node in ast.walk(each)):
        if (source := _source(node)) and source not in ("numpy", *sys.stdlib_module_names):
            raise ValueError(
                f"the rules import {source}, and a program has only NumPy: put all that they need "
                "in the game's own file"
            )
    return "\n".join(map(ast.unparse, chosen))


def _single_imports(statement: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(statement, ast.Import):
        yield from (ast.Import([name]) for name in statement.names)
    elif not (isinstance(statement, ast.If) and "__name__" in _used(statement.test)):
        yield statement


def _source(node: ast.AST) -> str | None:
    if isinstance(node, ast.Import):
        return node.names[0].name.partition(".")[0]
    return (node.module or ".").partition(".")[0] if isinstance(node, ast.ImportFrom) else None


def _used(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _made(node: ast.AST) -> set[str]:
    """The global names that a statement binds, or whose values it may change."""
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.Name(ctx=ast.Store()):
            return {node.id}
        case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            return _used(node.value)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner))):
            return _used(owner)
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp() | ast.Lambda():
            return set()
    return set().union(*map(_made, ast.iter_child_nodes(node)))


class _WithoutNumba(ast.NodeTransformer):
    """A function that Numba would compile runs as it is."""

    def __init__(self, names: set[str]) -> None:
        self._names = names

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list = [d for d in node.decorator_list if not _used(d) & self._names]
        return self.generic_visit(node)
