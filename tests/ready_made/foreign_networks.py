"""Small classifiers as other tools export them."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WEIGHTS = np.array([[3, -1, 0, 1], [-1, 3, 0, -2], [0, -1, 3, 0.5]], np.float32)
LABELS = ["red", "green", "blue", "other"]
PLAIN = {"fit": "stretch", "channels": "rgb", "scale": 1, "mean": 0, "std": 1, "labels": LABELS}


def colour_network(path, *, shape=(1, 3, 16, 16), last=False, opset=13, kind=np.float32, ending=(), **saving):
    """Each channel's mean, times `WEIGHTS`, and then the operators of `ending`."""
    real = np.float32 if kind == np.uint8 else kind
    kind, real_type = (helper.np_dtype_to_tensor_dtype(np.dtype(k)) for k in (kind, real))
    channels = 1 if shape[-1 if last else -3] == 1 else 3
    constants = {"weights": WEIGHTS[:channels].astype(real), "rows": np.array([-1, channels])}
    axes = [len(shape) + axis for axis in ((-3, -2) if last else (-2, -1))]
    if opset >= 18:
        constants["axes"] = np.array(axes)
    steps = [
        ("Cast", [], {"to": real_type}),
        ("ReduceMean", ["axes"], {}) if opset >= 18 else ("ReduceMean", [], {"axes": axes}),
        ("Reshape", ["rows"], {}),
        ("MatMul", ["weights"], {}),
        *((operator, [], {}) for operator in ending),
    ]
    # These names are also ours, and must not be mixed up with them.
    names = ["image", "framed", "features", "status", "logits", "probabilities", "scores"][: len(steps) + 1]
    nodes = [
        helper.make_node(o, [names[n], *more], [names[n + 1]], **a) for n, (o, more, a) in enumerate(steps)
    ]
    inputs = [helper.make_tensor_value_info("image", kind, shape)]
    output = helper.make_tensor_value_info(names[-1], real_type, ["batch", 4])
    return _save(path, nodes, inputs, output, constants, opset, **saving)


def squeezenet(path):
    """SqueezeNet 1.1 at opset 7, with random weights that are also listed as inputs."""
    random, nodes, constants = np.random.default_rng(0), [], {"rows": np.array([0, -1])}

    def step(operator, *inputs, **attributes):
        nodes.append(helper.make_node(operator, inputs, [f"step{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def convolve(layer, before, after, side, stride=1):
        kernel, bias = f"kernel{len(nodes)}", f"bias{len(nodes)}"
        spread = (2 / before / side**2) ** 0.5
        constants[kernel] = random.normal(0, spread, (after, before, side, side)).astype(np.float32)
        constants[bias] = random.normal(0, 0.05, after).astype(np.float32)
        geometry = {
            "kernel_shape": [side] * 2,
            "strides": [stride] * 2,
            "pads": [side // 2 * (stride == 1)] * 4,
        }
        return step("Relu", step("Conv", layer, kernel, bias, **geometry))

    layer, width = convolve("data", 3, 64, 3, 2), 64
    for stage in ([16, 16], [32, 32], [48, 48, 64, 64]):
        layer = step("MaxPool", layer, kernel_shape=[3, 3], strides=[2, 2], pads=[0] * 4)
        for narrow in stage:
            squeezed = convolve(layer, width, narrow, 1)
            layer = step("Concat", *(convolve(squeezed, narrow, 4 * narrow, side) for side in (1, 3)), axis=1)
            width = 8 * narrow
    layer = convolve(step("Dropout", layer, ratio=0.5), width, 1000, 1)
    scores = step("Reshape", step("AveragePool", layer, kernel_shape=[13, 13], strides=[13, 13]), "rows")
    inputs = [helper.make_tensor_value_info("data", TensorProto.FLOAT, [1, 3, 224, 224])]
    output = helper.make_tensor_value_info(scores, TensorProto.FLOAT, [1, 1000])
    return _save(path, nodes, inputs, output, constants, 7)


def _save(path, nodes, inputs, output, constants, opset, **saving):
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    if opset < 9:
        inputs = [*inputs, *(helper.make_tensor_value_info(t.name, t.data_type, t.dims) for t in tensors)]
    graph = helper.make_graph(nodes, "foreign", inputs, [output], tensors)
    versions = {"opset_imports": [helper.make_opsetid("", opset)], "ir_version": 3 if opset < 9 else 10}
    onnx.save(helper.make_model(graph, **versions), path, **saving)
    return path
