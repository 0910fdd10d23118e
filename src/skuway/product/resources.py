"""Errors of the machine, which say nothing about the file that met them."""

import errno

_OUT_OF_RESOURCES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EMFILE}


def is_out_of_resources(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _OUT_OF_RESOURCES
