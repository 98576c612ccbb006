"""The CUDA back end: generated PTX kernels and calls to cuBLAS and cuDNN, replayed as CUDA graphs."""
