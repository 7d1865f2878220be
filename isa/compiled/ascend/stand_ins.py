"""What the compiler reads in place of a file: sources with launches rewritten, and headers that the toolkit has."""

import re
from collections.abc import Iterator

from ..toolchain.cache import stored_text
from .launch_syntax import rewrite_launches
from .recognising import INCLUDE_FOLDER, included_names, without_comments

# The toolkit splits the API over these. Here each is the whole of it.
_PART_OF_THE_API = re.compile(
    r"(\w+_api/)?kernel_(operator_\w+|basic_intf|tensor|tpipe|type|utils|log|common|event|macros|struct_\w+)\.h"
    r"|utils/(debug/asc_\w+|std/\w+)\.h"
)
_LAUNCHER = re.compile(r"aclrtlaunch_(\w+)\.h")
_NUMBER = re.compile(r"(const |(un)?signed |long |std::)*(u?int\d+_t|size_t|bool|char|short|int|long|float|double)")
_UNKNOWN_TO_ACL = re.compile(r"error: (?:[^\n]*(?:identifier|type name) '(acl\w+|ACL_\w+)'|'(acl\w*/[\w.]+)')")


def stand_in_flags(texts: dict[str, str]) -> Iterator[str]:
    """`texts` has each of the user's files. The compiler reads a stand-in under the file's own name."""
    texts, headers = dict(texts), dict[str, str]()
    for name in sorted({name for text in texts.values() for name in included_names(text)}):
        if (INCLUDE_FOLDER / name).exists() or any(f"/{path}".endswith(f"/{name}") for path in texts):
            continue
        if _PART_OF_THE_API.fullmatch(name):
            headers[name] = '#include "kernel_operator.h"\n'
        elif launcher := _LAUNCHER.fullmatch(name):
            headers[name] = _add_launcher(launcher[1], texts)
    launching = {path: rewrite_launches(text) for path, text in texts.items() if "<<<" in text}
    if launching:
        yield from ("-include", "lanescope/host.h")
    for path, text in [*launching.items(), *((INCLUDE_FOLDER / name, text) for name, text in headers.items())]:
        yield from ("-Xclang", "-remap-file", "-Xclang", f"{path};{stored_text(text)}")


def _add_launcher(kernel: str, texts: dict[str, str]) -> str:
    """Defines the function behind ACLRT_LAUNCH_KERNEL at the end of the kernel's file, and gives its header.

    As in the function that the toolkit generates, a struct is passed by its address on the host.
    """
    definition = re.compile(rf"__global__[^;{{}}]*\b{kernel}\s*\(([^()]*)\)\s*\{{")
    for path, text in texts.items():
        if found := definition.search(without_comments(text)):
            passed = [_as_passed(each, f"a{index}") for index, each in enumerate(_parameter_types(found[1]))]
            parameters = ", ".join(["uint32_t blocks", "void* stream", *(parameter for parameter, _ in passed)])
            head = f'extern "C" uint32_t aclrtlaunch_{kernel}({parameters})'
            launch = f"{kernel}<<<blocks, 0, stream>>>({', '.join(argument for _, argument in passed)})"
            # Findings then name the line that uses the macro.
            texts[path] += f'\n\n#line 1 "{INCLUDE_FOLDER.as_posix()}/launcher"\n{head} {{ {launch}; return 0; }}\n'
            return f'#include "acl/acl.h"\n#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name\n{head};\n'
    return f"#error no source defines the kernel {kernel}: give its file as well, on the command line with --cflag\n"


def _parameter_types(parameters: str) -> list[str]:
    declared = (" ".join(each.split()) for each in parameters.split(","))
    return [re.sub(r"(?<=[ *])\w+$", "", each).strip() for each in declared if each not in ("", "void")]


def _as_passed(kind: str, name: str) -> tuple[str, str]:
    """The launcher's parameter, and the kernel's argument."""
    if "*" in kind or "GM_ADDR" in kind:
        return f"void* {name}", f"({kind}){name}"
    return (f"{kind} {name}", name) if _NUMBER.fullmatch(kind) else (f"const void* {name}", f"*({kind}*){name}")


def advice_on_acl(errors: str) -> str:
    names = dict.fromkeys(name or header for name, header in _UNKNOWN_TO_ACL.findall(errors))
    modelled = "of ACL there are only the device, contexts, streams, events, memory, fills and copies"
    return f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} not modelled: {modelled}" if names else ""
