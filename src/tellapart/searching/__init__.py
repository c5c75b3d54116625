"""Finding objects in a large picture: windows, their scores, and the boxes that come of them."""
