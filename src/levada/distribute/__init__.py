"""Work that is shared among devices and among processes. MPI carries all that passes between processes."""
