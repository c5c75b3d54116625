"""Reading pictures, and the folders, tables and arrays that list them."""
