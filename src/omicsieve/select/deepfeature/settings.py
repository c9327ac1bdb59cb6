"""The settings of DeepFeature. Importing this module loads no numerical library."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from omicsieve.core.settings import Settings, as_list
from omicsieve.data.download.sources import Catalogued, Download

Norm = Literal[1, 2]
Embedding = Literal["tsne", "kernel_pca", "pca", "umap", "phate"]
Distance = Literal["correlation", "cosine", "chebyshev", "hamming"]
Placement = Literal["free", "snowfall", "shared"]
Architecture = Literal["compact", "resnet", "squeezenet", "imagenet"]
Accumulation = Literal["mean", "union"]

_WEIGHTS = {"resnet": "resnet18-imagenet", "imagenet": "squeezenet-imagenet"}
_ONE_OR_MORE = BeforeValidator(as_list)


class Recipe(Settings):
    norm: Annotated[tuple[Norm, ...], _ONE_OR_MORE, Field(min_length=1)] = (1,)
    """1 scales each feature by its range, and 2 takes a log. With both, validation chooses."""
    embedding: Embedding = "tsne"
    """How the features are placed on a plane."""
    distance: Annotated[tuple[Distance, ...], _ONE_OR_MORE, Field(min_length=1)] = ("correlation",)
    """With several, the first stage joins their lists, and later stages use the last."""
    placement: Placement = "free"
    """`free` gives each feature its own pixel. With `snowfall` or `shared`, some may share one."""
    size: int | None = Field(default=None, ge=4, le=1024)
    """The side of the image. By default it fits the number of features."""
    architecture: Architecture = "compact"
    """A small network, a pretrained ResNet-18, or SqueezeNet from random or ImageNet's weights."""
    epochs: int | None = Field(default=None, ge=1, le=1000)
    """By default they fit the architecture and the number of samples."""
    rate: float | None = Field(default=None, gt=0, le=1)
    """The learning rate. Each architecture has its own default."""
    trials: int = Field(default=0, ge=0, le=200)
    """Rounds of Bayesian tuning of the rate, momentum and L2 penalty."""
    accumulation: Accumulation = "mean"
    """A class's region comes from the mean of its samples' maps, or is their regions' union."""
    threshold: float = Field(default=0.6, ge=0, lt=1)
    """The activation, from 0 to 1, above which a pixel is in a region."""
    target: int = Field(default=1000, ge=1)
    """The most features that the list may hold."""
    stages: int = Field(default=6, ge=1, le=20)
    """The most rounds of mapping, training and selecting."""

    @model_validator(mode="after")
    def _distance_is_used(self) -> Self:
        if self.embedding not in ("tsne", "umap") and self.distance != ("correlation",):
            raise ValueError(
                f'the embedding "{self.embedding}" is always Euclidean. '
                'Remove "distance", or choose "tsne" or "umap".'
            )
        return self

    def downloads(self) -> list[Download]:
        return [weights] if (weights := pretrained_weights(self.architecture)) else []


def pretrained_weights(architecture: Architecture) -> Catalogued | None:
    return Catalogued(name=_WEIGHTS[architecture]) if architecture in _WEIGHTS else None
