"""Back ends, which turn plans into machine code and run it."""
