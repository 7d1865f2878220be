"""The vendor's other headers that kernels include. Here kernel_operator.h holds all that they declare."""

_HEADERS = """
    kernel_basic_intf kernel_common kernel_log kernel_operator_intf kernel_operator_list_tensor_intf kernel_tensor
    kernel_tpipe kernel_type kernel_utils basic_api/kernel_basic_intf impl/dav_c220/kernel_operator_reg_others_impl
    lib/matmul_intf lib/sigmoid/kernel_operator_sigmoid_intf
"""
_MATHEMATICS = "Acos Acosh Asin Asinh Atan Atanh Cos Cosh Erf Erfc Exp Log Power Round Sign Sin Sinh Tan Tanh Trunc"


def alias_headers() -> dict[str, str]:
    """A header of the user's that has one of these names wins."""
    mathematics = [f"lib/math/kernel_operator_{name.lower()}_intf" for name in _MATHEMATICS.split()]
    text = '#if __has_include_next(<{0}>)\n#include_next <{0}>\n#else\n#include "kernel_operator.h"\n#endif\n'
    headers = {f"{name}.h": text.format(f"{name}.h") for name in (*_HEADERS.split(), *mathematics)}
    headers["lib/matmul_intf.h"] += "namespace matmul {}\n"  # Headers that cube and vector kernels share open it.
    return headers
