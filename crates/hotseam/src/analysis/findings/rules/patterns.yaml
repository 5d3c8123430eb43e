# Rules that are only patterns of frames and a text. docs/architecture.md explains the keys.
[]
