"""Networks whose output is one activation map per class. A class's logit is its map's mean."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from omicsieve.select.deepfeature.resnet import ResNetStages

PUBLISHED_SIDE = 227
_SQUEEZES = (16, 16, 32, 32, 48, 48, 64, 64)
_POOLED_FIRES = (0, 2, 4)
_SMALLEST_MAP = 7
_SQUEEZENET_DROPOUT = 0.5

_LARGEST_COMPACT_MAP = 20
_COMPACT_CHANNELS = 32
_COMPACT_FIRES = 2
_PIXEL_DROPOUT = 0.3
# A logit averages a few hundred cells, of which few are active.
_MAP_GAIN = 4.0

_USUAL_RESNET_MAP = 20


class Fire(nn.Module):
    def __init__(self, channels: int, squeezed: int, expanded: int) -> None:
        super().__init__()
        self.squeeze = nn.Conv2d(channels, squeezed, 1)
        self.expand1x1 = nn.Conv2d(squeezed, expanded, 1)
        self.expand3x3 = nn.Conv2d(squeezed, expanded, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        x = self.squeeze(x).relu()
        return torch.cat([self.expand1x1(x), self.expand3x3(x)], dim=1).relu()


class MapNetwork(nn.Module):
    """`forward` takes images and returns maps. With a generator, it applies dropout."""

    classifier: nn.Conv2d
    reach: int
    """The side, in pixels, of the square that a map covers."""

    def initialise(self, rng: np.random.Generator) -> None:
        """Draw He's weights (He et al., 2015)."""
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d) and layer.bias is not None:
                _draw(layer.weight, (2 / layer.weight[0].numel()) ** 0.5, rng)
                # Each class starts above the last ReLU's zero, where it would get no gradient.
                nn.init.constant_(layer.bias, float(layer is self.classifier))

    def load_features(self, path: Path) -> None:
        """Take the pretrained weights of all but the classifier."""
        raise NotImplementedError


class SqueezeNet(MapNetwork):
    """SqueezeNet 1.1 (Iandola et al., 2016), without the strides that a small image cannot spare.

    The layers have torchvision's names and positions, so that its ImageNet weights load.
    """

    def __init__(self, n_classes: int, side: int = PUBLISHED_SIDE) -> None:
        super().__init__()
        halvings = int(np.clip(np.log2(side / _SMALLEST_MAP), 0, 4))
        first = nn.Conv2d(3, 64, 3, stride=2) if halvings else nn.Conv2d(3, 64, 3, padding=1)
        layers: list[nn.Module] = [first, nn.ReLU()]
        channels = 64
        for number, squeezed in enumerate(_SQUEEZES):
            if number in _POOLED_FIRES:
                pools = _POOLED_FIRES.index(number) + 1 < halvings
                layers.append(nn.MaxPool2d(3, 2, ceil_mode=True) if pools else nn.Identity())
            layers.append(Fire(channels, squeezed, 4 * squeezed))
            channels = 8 * squeezed
        self.features = nn.Sequential(*layers)
        self.classifier = nn.Conv2d(channels, n_classes, 1)
        self.reach = side

    def initialise(self, rng: np.random.Generator) -> None:
        super().initialise(rng)
        _draw(self.classifier.weight, 0.01, rng)

    def load_features(self, path: Path) -> None:
        """Take all but the last convolution from a torchvision state dictionary."""
        stored = torch.load(path, map_location="cpu", weights_only=True)
        names = self.features.state_dict()
        self.features.load_state_dict({name: stored[f"features.{name}"] for name in names})

    def forward(self, images: Tensor, rng: np.random.Generator | None = None) -> Tensor:
        colours = images.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)
        return self.classifier(_dropout(self.features(colours), _SQUEEZENET_DROPOUT, rng)).relu()


class CompactNet(MapNetwork):
    """Two Fire modules with bypasses, on a first layer that has its own filter at each place.

    A shared filter cannot tell which gene it is looking at, though each gene keeps its pixel. And
    in a shallow network, a cell of a map sees only the genes near it.
    """

    def __init__(self, n_classes: int, side: int) -> None:
        super().__init__()
        self.stride = -(-side // _LARGEST_COMPACT_MAP)
        self.cells = -(-side // self.stride)
        self.reach = self.cells * self.stride
        width = _COMPACT_CHANNELS
        self.filters = nn.Parameter(torch.empty(self.cells**2, self.stride**2, width))
        self.fires = nn.ModuleList(
            Fire(width, width // 4, width // 2) for _ in range(_COMPACT_FIRES)
        )
        self.classifier = nn.Conv2d(width, n_classes, 1)

    def initialise(self, rng: np.random.Generator) -> None:
        super().initialise(rng)
        _draw(self.filters, 0.1 / self.stride, rng)

    def forward(self, images: Tensor, rng: np.random.Generator | None = None) -> Tensor:
        n, cells, stride, margin = len(images), self.cells, self.stride, self.reach - images.size(2)
        padded = functional.pad(_dropout(images, _PIXEL_DROPOUT, rng), (0, margin, 0, margin))
        patches = padded.reshape(n, cells, stride, cells, stride).permute(1, 3, 0, 2, 4)
        filtered = torch.bmm(patches.reshape(cells**2, n, -1), self.filters).relu()
        x = filtered.transpose(0, 1).contiguous().view(n, cells, cells, -1).permute(0, 3, 1, 2)
        for fire in self.fires:
            x = x + fire(x)
        return _MAP_GAIN * self.classifier(x).relu()


class ResNetProbe(MapNetwork):
    """A classifier with its own weights at each place, on ResNet-18's fixed filters.

    The map has about 20 by 20 cells: a large image gets more of the network's stages, and a small
    one is enlarged. A shared classifier could not tell which genes it is looking at.
    """

    def __init__(self, n_classes: int, side: int) -> None:
        super().__init__()
        halvings = int(np.clip(np.round(np.log2(side / _USUAL_RESNET_MAP)), 0, 5))
        self.features = ResNetStages(depth=max(1, halvings - 1)).requires_grad_(False)
        self.zoom = self.features.stride // 2**halvings
        cells = -(-side // 2**halvings)
        self.reach = cells * 2**halvings
        self.standardise = nn.BatchNorm2d(self.features.channels, affine=False)
        self.weights = nn.Parameter(torch.zeros(cells, cells, self.features.channels, n_classes))
        self.biases = nn.Parameter(torch.ones(n_classes, 1, 1))

    def load_features(self, path: Path) -> None:
        self.features.load(path)
        # Gene images are not photographs, so each layer takes its means from the training rows.
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.reset_running_stats()
                layer.momentum = None

    def forward(self, images: Tensor, rng: np.random.Generator | None = None) -> Tensor:
        self.train(rng is not None)
        x = functional.interpolate(_dropout(images, _PIXEL_DROPOUT, rng), scale_factor=self.zoom)
        # With half a cell before the image, each cell after the first is centred on its own genes.
        before, after = self.features.stride // 2, self.reach * self.zoom - x.size(2)
        colours = functional.pad(x, (before, after, before, after)).expand(-1, 3, -1, -1)
        x = self.features(colours.contiguous(memory_format=torch.channels_last))[:, :, 1:, 1:]
        maps = torch.einsum("nchw,hwck->nkhw", self.standardise(x), self.weights)
        return _MAP_GAIN * (maps + self.biases).relu()


def _draw(weights: Tensor, deviation: float, rng: np.random.Generator) -> None:
    weights.data.copy_(torch.from_numpy(rng.normal(0, deviation, tuple(weights.shape))))


def _dropout(x: Tensor, share: float, rng: np.random.Generator | None) -> Tensor:
    """Torch's own dropout draws from global state."""
    if rng is None:
        return x
    kept = torch.from_numpy(rng.random(tuple(x.shape), dtype=np.float32) >= share)
    return x * kept.to(x.device) / (1 - share)
