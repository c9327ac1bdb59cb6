"""The loss for each type of outcome."""

from torch import Tensor
from torch.nn import functional

from omicsieve.select.neural.examples import Loss


def mean_loss(type: Loss, outputs: Tensor, targets: Tensor) -> Tensor:
    """Return each model's mean loss over its rows."""
    if type == "binary":
        losses = functional.binary_cross_entropy_with_logits(outputs, targets, reduction="none")
    elif type == "multiclass":
        losses = -(outputs.log_softmax(dim=2) * targets).sum(dim=2, keepdim=True)
    elif type == "continuous":
        losses = functional.mse_loss(outputs, targets, reduction="none")
    elif type == "logarithmic":
        losses = (outputs.clamp(min=1e-7).log1p() - targets.clamp(min=1e-7).log1p()).square()
    else:
        losses = _cox_losses(outputs, targets[:, :, :1], targets[:, :, 1:])
    return losses.mean(dim=(1, 2))


def _cox_losses(risks: Tensor, times: Tensor, events: Tensor) -> Tensor:
    """Breslow's partial likelihood, with the given rows as the risk set."""
    # The floor keeps every risk set's sum above zero.
    risks = (risks - risks.detach().amax(dim=1, keepdim=True)).clamp(min=-60.0)
    at_risk = (times.mT >= times).to(risks.dtype)
    return events * ((at_risk * risks.exp().mT).sum(dim=2, keepdim=True).log() - risks)
