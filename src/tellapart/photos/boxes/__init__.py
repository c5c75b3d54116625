"""Sets whose labels are boxes: tables, COCO, Pascal VOC and YOLO."""
