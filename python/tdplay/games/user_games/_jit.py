"""Compiles a user's functions, and all that they call, with their indices and recursion checked."""

import contextlib
import sys
import types
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import compiler, compiler_machinery, ir, untyped_passes

from tdplay import _core

_KNOWN_TO_NUMBA = {"numpy", "numba", "scipy", *sys.stdlib_module_names}


class Twins:
    """Copies of functions that call only each other: compiled, or else wholly in Python."""

    def __init__(self, *, compiled: bool) -> None:
        self._compiled = compiled
        self._twins: dict[Any, Any] = {}
        self._unfinished: set[Any] = set()

    def of(self, function: Any, *, inline: bool = False) -> Any:
        """A function that Numba has compiled already may lack the checks, so it is copied too."""
        function = getattr(function, "py_func", function)
        if function in self._unfinished:
            getattr(self._twins[function], "py_func", self._twins[function]).recurses = True
        if function in self._twins:
            return self._twins[function]
        names = dict(function.__globals__)
        closure = tuple(types.CellType() for _ in function.__closure__ or ())
        twin = types.FunctionType(
            function.__code__, names, function.__name__, function.__defaults__, closure
        )
        twin.__kwdefaults__ = function.__kwdefaults__
        jit = numba.njit(boundscheck=True, forceinline=inline, pipeline_class=_Compiler)
        self._twins[function] = jit(twin) if self._compiled else twin

        self._unfinished.add(function)
        used = names_in(function.__code__)
        names.update({name: self._replaced(names[name], used) for name in used & names.keys()})
        for cell, original in zip(closure, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # it is still unset
                cell.cell_contents = self._replaced(original.cell_contents, used)
        self._unfinished.remove(function)
        return self._twins[function]

    def use_fractions(self) -> bool:
        """Whether any that has been compiled so far computes with floating point."""
        return any(
            isinstance(getattr(kind, "dtype", kind), numba.types.Float)
            for twin in self._twins.values()
            for overload in twin.overloads.values()
            for kind in overload.type_annotation.typemap.values()
        )

    def _replaced(self, value: Any, used: set[str]) -> Any:
        if is_users_function(value):
            return self.of(value)
        # Numba makes its own use of enums and named tuples.
        if isinstance(value, types.ModuleType) or (
            type(value) is type and value.__base__ is object
        ):
            members = {name: getattr(value, name) for name in used & vars(value).keys()}
            if any(map(is_users_function, members.values())):
                # Numba reads the members of modules, but not those of classes.
                holder = types.ModuleType(value.__name__)
                for name, member in members.items():
                    setattr(holder, name, self.of(member) if is_users_function(member) else member)
                return holder
        return value


def is_users_function(value: Any) -> bool:
    function = getattr(value, "py_func", value)
    if not isinstance(function, types.FunctionType):
        return False
    return not is_library(function.__module__ or "")


def is_library(module: str) -> bool:
    return module.partition(".")[0] in _KNOWN_TO_NUMBA


def names_in(code: types.CodeType) -> set[str]:
    inner = (names_in(each) for each in code.co_consts if isinstance(each, types.CodeType))
    return set(code.co_names).union(*inner)


# Called by name, as code that held its address could not be cached.
llvm.add_symbol("tdplay_stack_is_low", _core.stack_check_address())
_stack_is_low = numba.types.ExternalFunction("tdplay_stack_is_low", numba.int32())


@numba.njit  # type: ignore[untyped-decorator]
def _check_stack() -> None:
    if _stack_is_low():
        raise RecursionError("the rules recurse too deeply")


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _CheckStack(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Checks as a recursive function starts; and as it returns, or it might be made a loop."""

    _name = "tdplay_check_stack"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        if not getattr(state.func_id.func, "recurses", False):
            return False
        blocks = state.func_ir.blocks
        for label, block in blocks.items():
            if label == min(blocks) or isinstance(block.terminator, ir.Return):
                place = 0 if label == min(blocks) else -1
                check, result = (block.scope.make_temp(block.loc) for _ in range(2))
                block.body[place:place] = [
                    ir.Assign(ir.Global("check", _check_stack, block.loc), check, block.loc),
                    ir.Assign(ir.Expr.call(check, (), (), block.loc), result, block.loc),
                ]
        return True


class _Compiler(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CheckStack, untyped_passes.TranslateByteCode)
        passes.finalize()
        return [passes]
