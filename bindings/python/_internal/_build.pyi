CUDA_MAJOR: int
TOOLKIT_LIBRARY_DIRS: list[bytes]
BUNDLED_FOLDER: str
BUNDLED_NEEDS: dict[str, list[str]]
