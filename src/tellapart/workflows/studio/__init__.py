"""The studio's work, with no web in it: the photos, how they stand, what to ask, and what to hand over."""
