"""The base of the classic modules' enums, under the names that other packages import."""

from ._classic_enums import Enum as FastEnum
from ._classic_enums import EnumClass as FastEnumMetaclass

__all__ = ["FastEnum", "FastEnumMetaclass"]
