"""Why a model answered as it did: heatmaps, look-alikes and crops."""
