"""The integer steps that Python's own operators do not give."""

VXRM = RNU, RNE, RDN, ROD = range(4)


class Alu:
    """Gives results of one element type. `flags` is vxsat."""

    csr = "vxsat"

    def __init__(self, element, rounding=RNU, sew=None):
        self.element, self.rounding, self.sew, self.flags = element, rounding, sew, 0

    def round_off(self, value, places):
        if places == 0:
            return value
        last_kept, first_lost = value >> places & 1, value >> places - 1 & 1
        others_lost = value % (1 << places - 1) != 0
        increments = {
            RNU: first_lost,
            RNE: first_lost and (others_lost or last_kept),
            RDN: 0,
            ROD: not last_kept and (first_lost or others_lost),
        }
        return (value >> places) + increments[self.rounding]

    def clip(self, value):
        clipped = min(max(value, self.element.lowest), self.element.highest)
        self.flags |= clipped != value
        return clipped

    def quotient(self, a, b):
        if b == 0:
            return -1
        return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)

    def remainder(self, a, b):
        return a - b * self.quotient(a, b)
