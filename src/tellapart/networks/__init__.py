"""Pretrained weights, their ONNX graphs, running them, and the feature cache."""
