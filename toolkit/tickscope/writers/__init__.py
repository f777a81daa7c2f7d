"""A `Feed` as tables and files. `arrow` is its one encoding, which every file format is built on."""
