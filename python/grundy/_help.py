"""Signatures for `help()`, without annotations and with the keywords of `Limits` by name."""

import inspect
from collections.abc import Iterable
from inspect import Parameter
from types import FunctionType

from ._arguments import CheckedLimits


def make_plain(public: Iterable[object]) -> None:
    for item in public:
        bases = item.__mro__ if isinstance(item, type) else ()
        own = (base for base in bases if base.__module__.startswith("grundy."))
        for member in [item, *(member for base in own for member in vars(base).values())]:
            function = member.__func__ if isinstance(member, staticmethod) else member
            if isinstance(function, FunctionType) and function.__module__.startswith("grundy."):
                vars(function)["__signature__"] = plain(inspect.signature(function))


def plain(signature: inspect.Signature) -> inspect.Signature:
    parameters = []
    for parameter in signature.parameters.values():
        if parameter.kind is Parameter.VAR_KEYWORD:
            keywords = CheckedLimits._fields
            parameters += [
                Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in keywords
            ]
        else:
            parameters.append(parameter.replace(annotation=Parameter.empty))
    return inspect.Signature(parameters)
