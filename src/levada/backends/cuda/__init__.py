"""Plans on an NVIDIA GPU: generated PTX, cuBLAS and cuDNN, replayed as CUDA graphs."""
