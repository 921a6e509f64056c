# For checking this folder's types alone. Each build generates the real _build.py, and does not ship this file.

CUDA_MAJOR: int
TOOLKIT_LIBRARY_DIRS: list[bytes]
BUNDLED_FOLDER: str
BUNDLED_NEEDS: dict[str, list[str]]
