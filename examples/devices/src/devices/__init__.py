"""Facts about CUDA devices, for whichever major this was built for."""
