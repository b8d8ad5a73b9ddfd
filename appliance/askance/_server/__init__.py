"""The daemon: HTTP routes over one appliance, and the folders that it watches."""
