"""Zicsr, Zifencei, fences and traps."""

from typing import TYPE_CHECKING

from ..system_forms import Csr, Fence, System

if TYPE_CHECKING:
    from ...hart import Hart

_UNREACHABLE = "compilers emit it for __builtin_trap(), and on paths that only undefined behaviour can reach"


def system_call(hart: "Hart") -> None:
    """Ask the operating system for service a7, with arguments from a0 on. The answer comes in a0."""
    if hart.on_ecall is None:
        hart.core.fail("unsupported", "ecall has no operating system to answer it")
    hart.on_ecall(hart)


def break_point(hart: "Hart") -> None:
    """Trap to a debugger. With none attached, the program dies."""
    hart.core.fail("illegal-instruction", "the program reaches ebreak, which traps", _UNREACHABLE)


def always_illegal(hart: "Hart") -> None:
    """Trap: this encoding is certain never to become an instruction."""
    hart.core.fail("illegal-instruction", "the program reaches unimp, which traps", _UNREACHABLE)


def fetch_again(hart: "Hart") -> None:
    """Make earlier stores to code visible to instruction fetch."""
    hart.forget_translations()


# fmt: off
ROWS = [
    System("ecall",   "000000000000 00000 000 00000 1110011", system_call),
    System("ebreak",  "000000000001 00000 000 00000 1110011", break_point),
    System("unimp",   "110000000000 00000 001 00000 1110011", always_illegal),
    System("fence.i", "............ ..... 001 ..... 0001111", fetch_again),

    Fence("fence",     ".... pred succ ..... 000 ..... 0001111", "Order accesses to memory.", "pred, succ"),
    Fence("fence.tso", "1000 0011 0011 00000 000 00000 0001111", "Order accesses, except stores before loads."),

    Csr("csrrw",  "csr rs1 001 rd 1110011", "rs1", "Swap with a control and status register."),
    Csr("csrrs",  "csr rs1 010 rd 1110011", "old | rs1", "Read a control and status register, and set bits."),
    Csr("csrrc",  "csr rs1 011 rd 1110011", "old & ~rs1", "Read a control and status register, and clear bits."),
    Csr("csrrwi", "csr uimm[4:0] 101 rd 1110011", "imm", "Swap a constant with a control and status register."),
    Csr("csrrsi", "csr uimm[4:0] 110 rd 1110011", "old | imm", "Read a control and status register, and set bits."),
    Csr("csrrci", "csr uimm[4:0] 111 rd 1110011", "old & ~imm", "Read a control and status register, and clear bits."),
]
# fmt: on
