"""From many boxes on each object to one."""

import numpy as np
from scipy.spatial import KDTree

from tellapart.searching.boxes import Detections, centres, overlaps, share_inside, sides

SAME_OBJECT = 0.4
PART = 0.8
AGREE = 0.6


def without_duplicates(found: Detections, *, agreeing: float = AGREE) -> Detections:
    """The likeliest first. Each box removes those of its class that are less likely and overlap it.

    It moves to the mean of the ones that overlap it by `agreeing`. A tree keeps the time in step
    with the number of boxes.
    """
    found = found.likeliest_first()
    if not found:
        return found
    boxes, middles = found.boxes.copy(), centres(found.boxes)
    tree, alive, kept = KDTree(middles), np.ones(len(found), bool), []
    for index, reach in enumerate(sides(boxes).max(1)):
        if not alive[index]:
            continue
        near = np.array(tree.query_ball_point(middles[index], reach, p=np.inf))
        near = near[alive[near] & (found.labels[near] == found.labels[index])]
        rivals = found.boxes[near]
        weights = found.probabilities[near] ** 2 * (overlaps(rivals, boxes[[index]])[:, 0] >= agreeing)
        boxes[index] = np.average(rivals, 0, weights + 1e-12)
        own = boxes[[index]]
        same = overlaps(rivals, own)[:, 0] >= SAME_OBJECT
        nested = (share_inside(rivals, own)[:, 0] >= PART) | (share_inside(own, rivals)[0] >= PART)
        alive[near[same | nested]] = False
        kept.append(index)
    return Detections(boxes[kept], found.labels[kept], found.probabilities[kept])
