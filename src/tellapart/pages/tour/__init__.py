"""The tour: one page that follows a project's photos through its models."""
