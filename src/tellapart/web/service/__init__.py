"""The prediction service: `tellapart serve`."""
