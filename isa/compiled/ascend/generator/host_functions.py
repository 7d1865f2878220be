"""The functions of tiling/tiling_api.h."""

from collections.abc import Iterator

from ..host.tiling import FUNCTIONS, HostFunction
from .structs import tilings

_SIZES = {"most": "sizes.items[0]", "least": "sizes.items[1]"}


def host_functions() -> Iterator[str]:
    yield "namespace AscendC {"
    yield from (_function(number, each) for number, each in enumerate(FUNCTIONS))
    yield "}\nnamespace optiling {"
    yield from (f"using AscendC::tiling::{each.__name__};" for each in tilings())
    yield "}"


def _function(number: int, function: HostFunction) -> str:
    parameters, inputs, after, tiling = [], {}, [], ""
    for parameter in function.parameters.split(", "):
        match parameter.split()[:2]:
            case "Platform", _:
                parameters.append("const platform_ascendc::PlatformAscendC&")
            case "Shape", name:
                parameters.append(f"const TensorShape& {name}")
                inputs[name] = f"{name}.span_()"
            case "out", name if name in _SIZES:
                parameters.append(f"uint32_t& {name}")
                after.append(f"{name} = {_SIZES[name]};")
            case "out", tiling:
                parameters.append(f"{tiling}& filled")
            case cpp, name:
                parameters.append(parameter)
                inputs[name] = f"int({name})" if cpp == "TensorDataType" else name
    arguments = ", ".join([f'"{" ".join([f"{function.name}#{number}", *inputs])}"', *inputs.values()])
    start = f"filled = lanescope::call<{tiling}>" if tiling else "auto sizes = lanescope::call<lanescope::Sizes>"
    after += [f"return {value};" for value in filter(None, [(_SIZES | {"bool": "true"}).get(function.result)])]
    result = "uint32_t" if function.result in _SIZES else function.result
    body = " ".join([f"{start}({arguments});", *after])
    return f"LANESCOPE_INLINE {result} {function.name}({', '.join(parameters)}) {{ {body} }}"
