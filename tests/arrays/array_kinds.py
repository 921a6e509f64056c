"""Wrappers that show a NumPy array through one protocol alone."""

import numpy as np


class OnDevice:
    """Claims to be on a device, and is memory that the test's library can reach."""

    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__array_interface__ | changes


class ByDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def floats(*values):
    return np.array(values, "f4")
