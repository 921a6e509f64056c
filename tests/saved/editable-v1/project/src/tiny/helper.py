"""The Python source that the tests edit."""

WORD = "one"
