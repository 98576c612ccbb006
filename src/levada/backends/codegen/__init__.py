"""Code generation: LLVM IR from kernel descriptions, for any vector width."""
