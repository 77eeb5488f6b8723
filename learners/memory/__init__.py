"""Memory-based learning as TiMBL does it: IB1, IGTree, TRIBL and TRIBL2.

`classifier` and `fold` are two faces over `model`, which prepares the arrays of `layout` for the
compiled code in the `*_kernels` modules.
"""
