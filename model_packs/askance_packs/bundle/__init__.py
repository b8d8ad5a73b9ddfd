"""The air-gap bundle. `install`, `_setup` and `_releases` run where only the standard library exists."""
