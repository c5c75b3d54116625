"""The studio's server. Its page is in `static`."""
