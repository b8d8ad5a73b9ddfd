"""One request under the library's policy: its purpose, the cache, and whether anything is sent for it."""
