"""Statistics on arrays. Nothing here knows of paths, printing or devices."""
