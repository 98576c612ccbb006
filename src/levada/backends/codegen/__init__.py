"""Kernel descriptions as LLVM IR, for any vector width."""
