"""From many boxes on each object to one."""

import numpy as np
import scipy

from tellapart.searching.boxes import Detections, centres, overlaps, share_inside, sides, whole_pixels

FITTED_AGREE = 0.65
"""Fitted boxes that overlap this much are two measurements of one object."""
WINDOWS_AGREE = 0.3
"""A classifier cannot move a box, so the mean of all the windows on an object fits one."""
_SAME_OBJECT, _SAME_PLACE, _PART = 0.42, 0.5, 0.8


def without_duplicates(found: Detections, *, agreeing: float = FITTED_AGREE) -> Detections:
    """The likeliest first. Each box moves to the mean of those that overlap it by `agreeing`.

    It then removes the less likely ones of its class that overlap it or nest with it, and those of
    any class in the same place. A tree keeps the time in step with the number of boxes.
    """
    found = found.likeliest_first()
    if not found:
        return found
    boxes, middles = found.boxes.copy(), centres(found.boxes)
    tree, alive, kept = scipy.spatial.KDTree(middles), np.ones(len(found), bool), []
    for index, reach in enumerate(sides(boxes).max(1)):
        if not alive[index]:
            continue
        near = np.array(tree.query_ball_point(middles[index], reach, p=np.inf))
        near = near[alive[near]]
        rivals, kin = found.boxes[near], found.labels[near] == found.labels[index]
        weights = found.probabilities[near] ** 2 * kin * (overlaps(rivals, boxes[[index]])[:, 0] >= agreeing)
        boxes[index] = np.average(rivals, 0, weights + 1e-12 * (near == index))
        own = boxes[[index]]
        same = overlaps(rivals, own)[:, 0] >= np.where(kin, _SAME_OBJECT, _SAME_PLACE)
        nested = (share_inside(rivals, own)[:, 0] >= _PART) | (share_inside(own, rivals)[0] >= _PART)
        alive[near[same | (nested & kin)]] = False
        kept.append(index)
    return Detections(whole_pixels(boxes[kept]), found.labels[kept], found.probabilities[kept])
