"""The project folder: its database, and which side and group each photo is in."""
