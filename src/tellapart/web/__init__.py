"""The prediction service and the studio, and the plumbing that they share."""
