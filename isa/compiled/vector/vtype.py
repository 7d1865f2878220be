"""The fields of the vtype CSR (3.4)."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ...rvv.types import ELEN

_RESERVED_LMUL, _WIDEST = 0b100, 0b011


class Vtype(NamedTuple):
    sew: int
    lmul: Fraction
    keeps_tail: bool
    keeps_masked: bool

    @classmethod
    @lru_cache(maxsize=512)
    def of(cls, bits: int) -> "Vtype | None":
        """None if a field has a reserved value."""
        vlmul, vsew = bits & 0b111, bits >> 3 & 0b111
        if bits >> 8 or vlmul == _RESERVED_LMUL or vsew > _WIDEST:
            return None
        lmul = Fraction(2) ** (vlmul - 8 if vlmul > _RESERVED_LMUL else vlmul)
        return cls(8 << vsew, lmul, keeps_tail=not bits >> 6 & 1, keeps_masked=not bits >> 7 & 1)

    @property
    def ratio(self) -> int:
        return int(self.sew / self.lmul)

    @property
    def is_supported(self) -> bool:
        return self.ratio <= ELEN

    @property
    def shape(self) -> str:
        return f"e{self.sew}, m{self.lmul}" if self.lmul >= 1 else f"e{self.sew}, mf{1 / self.lmul}"

    @property
    def policies(self) -> tuple[str, str]:
        return "tu" if self.keeps_tail else "ta", "mu" if self.keeps_masked else "ma"

    def __str__(self) -> str:
        return ", ".join((self.shape, *self.policies))
