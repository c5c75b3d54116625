"""Finding faults in a labelled set. Nothing here deletes or relabels."""
