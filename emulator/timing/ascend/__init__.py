"""The cycle model of an Ascend vector core. The work that it times is described in `..pipes`."""
