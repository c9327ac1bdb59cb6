"""The first stages of ResNet-18 (He et al., 2016), with timm's names so that its weights load."""

from pathlib import Path

from torch import Tensor, nn
from torch.nn import functional

from omicsieve.core.errors import import_extra

_STEM_CHANNELS = 64


class _Block(nn.Module):
    """A block that widens also halves the map."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(channels, width, 3, width // channels, padding=1, bias=False)
        self.bn1 = nn.BatchNorm2d(width)
        self.conv2 = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.bn2 = nn.BatchNorm2d(width)
        self.downsample: nn.Module = nn.Identity()
        if width != channels:
            narrow = nn.Conv2d(channels, width, 1, stride=2, bias=False)
            self.downsample = nn.Sequential(narrow, nn.BatchNorm2d(width))

    def forward(self, x: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu()))
        return (self.downsample(x) + change).relu()


class ResNetStages(nn.Module):
    """Cell i of its output is centred on pixel i × `stride`."""

    def __init__(self, depth: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, _STEM_CHANNELS, 7, stride=2, padding=3, bias=False)
        self.bn1 = nn.BatchNorm2d(_STEM_CHANNELS)
        self.depth, self.stride, self.channels = depth, 2 ** (depth + 1), _STEM_CHANNELS
        for number in range(depth):
            width = _STEM_CHANNELS * 2**number
            blocks = nn.Sequential(_Block(self.channels, width), _Block(width, width))
            self.add_module(f"layer{number + 1}", blocks)
            self.channels = width

    def load(self, path: Path) -> None:
        stored = import_extra("safetensors.torch", "deepfeature").load_file(path)
        self.load_state_dict({name: stored[name] for name in self.state_dict()})

    def forward(self, colours: Tensor) -> Tensor:
        x = functional.max_pool2d(self.bn1(self.conv1(colours)).relu(), 3, stride=2, padding=1)
        for number in range(self.depth):
            x = self.get_submodule(f"layer{number + 1}")(x)
        return x
