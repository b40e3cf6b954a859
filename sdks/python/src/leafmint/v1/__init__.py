"""The plain stubs, generated from ids.proto."""
