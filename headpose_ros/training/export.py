"""Between PyTorch and ONNX."""

import copy
import warnings
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnx
import torch

from headpose_ros.tracking.network import Network
from headpose_ros.training.detector_network import DetectorNetwork
from headpose_ros.training.layers import Conv
from headpose_ros.training.pose_network import PoseNetwork

AnyNetwork = TypeVar("AnyNetwork", PoseNetwork, DetectorNetwork)


def export(network: AnyNetwork, path: Path) -> None:
    """Writes the network, and checks that ONNX Runtime computes what PyTorch does."""
    channels = torch.rand(1, *network.input_shape, generator=torch.Generator().manual_seed(0))
    names = ["channels", *network.output_names]
    any_size = {name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in names}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        # This exporter keeps the weights' names, and needs no further package.
        torch.onnx.export(
            _folded(network),
            (channels,),
            str(path),
            input_names=names[:1],
            output_names=names[1:],
            dynamic_axes=any_size if isinstance(network, DetectorNetwork) else None,
            opset_version=17,
            dynamo=False,
        )
    with torch.no_grad():
        expected = network.cpu().eval()(channels)
    for ours, theirs in zip(expected, Network(path)(channels.numpy()), strict=True):
        np.testing.assert_allclose(theirs, ours.numpy(), rtol=1e-3, atol=1e-3)


def load_pose_network(path: Path) -> PoseNetwork:
    """An exported pose network, to be trained further. Its batch normalisation stays folded."""
    tensors = onnx.load(path).graph.initializer
    weights = {t.name: torch.from_numpy(onnx.numpy_helper.to_array(t).copy()) for t in tensors}
    marks = {"fine.5.squeeze.weight": "se", "fine.5.neighbours.weight": "eca"}
    network = _folded(PoseNetwork(next((marks[key] for key in marks if key in weights), "none")))
    network.load_state_dict(weights)
    return network


def _folded(network: AnyNetwork) -> AnyNetwork:
    """A copy whose batch normalisation is part of its convolutions."""
    result = copy.deepcopy(network).cpu().eval()
    for layer in list(result.modules()):
        if isinstance(layer, Conv):
            layer.fold()
    return result
