"""Fit projections and classifiers on arrays: rows of features, and whether the driver was drowsy in each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..signals import Flags, Floats
from .classifiers import Layer, Network, Svm

if TYPE_CHECKING:
    import torch

HIDDEN_UNITS = (20, 10)
LEARNING_RATE = 0.01
MAX_EPOCHS = 400
PATIENCE_EPOCHS = 30
WEIGHT_DECAY = 1e-3
KEPT_VARIANCE = 0.95
SUPPORT_VECTORS = 200


def fit_scaling(rows: Floats) -> Layer:
    sd = np.where(rows.std(axis=0) > 0, rows.std(axis=0), 1.0)
    return Layer(weights=np.diag(1 / sd).tolist(), bias=(-rows.mean(axis=0) / sd).tolist())


def fit_pca(rows: Floats) -> Layer:
    """Standardise, then keep the principal components that hold 95% of the variance."""
    from sklearn.decomposition import PCA

    scaling = fit_scaling(rows)
    components = PCA(KEPT_VARIANCE, svd_solver="full").fit(scaling(rows)).components_
    return Layer(weights=(components @ scaling.weights).tolist(), bias=(components @ scaling.bias).tolist())


def fit_network(rows: Floats, drowsy: Flags, validation: Flags, seed: int, cascade: bool = True) -> Network:
    """Adam on whole batches, with both classes weighed alike. Keeps the epoch that did best on the validation rows."""
    import torch

    torch.manual_seed(seed)
    layers, width = torch.nn.ModuleList(), rows.shape[1]
    for units in (*HIDDEN_UNITS, 1):
        layers.append(torch.nn.Linear(width, units))
        width = width + units if cascade else units
    x, y = torch.tensor(rows, dtype=torch.float32), torch.tensor(drowsy, dtype=torch.float32)
    fit, check = ((x[part], y[part]) for part in map(torch.tensor, (~validation, validation)))
    balance = torch.tensor((1 - drowsy.mean()) / drowsy.mean())

    def loss(x: "torch.Tensor", y: "torch.Tensor") -> "torch.Tensor":
        return torch.nn.functional.binary_cross_entropy_with_logits(
            forward(list(layers), x, cascade), y, pos_weight=balance
        )

    optimiser = torch.optim.Adam(layers.parameters(), lr=LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    least, best_epoch, best = np.inf, 0, []
    for epoch in range(MAX_EPOCHS):
        optimiser.zero_grad()
        loss(*fit).backward()
        optimiser.step()
        with torch.no_grad():
            if (error := loss(*check).item()) < least:
                least, best_epoch, best = error, epoch, [each.tolist() for each in layers.parameters()]
        if epoch - best_epoch >= PATIENCE_EPOCHS:
            break
    stored = [Layer(weights=weights, bias=bias) for weights, bias in zip(best[::2], best[1::2], strict=True)]
    return Network(cascade=cascade, layers=tuple(stored))


def forward(layers: Sequence["torch.nn.Module"], x: "torch.Tensor", cascade: bool) -> "torch.Tensor":
    """The log odds of drowsiness."""
    import torch

    for layer in layers[:-1]:
        hidden = torch.tanh(layer(x))
        x = torch.cat([x, hidden], dim=1) if cascade else hidden
    odds: torch.Tensor = layers[-1](x)[:, 0]
    return odds


def fit_svm(rows: Floats, drowsy: Flags, seed: int) -> Svm:
    """A Gaussian SVM with C = 1 and both classes weighed alike, small enough for a microcontroller.

    The classes overlap so much that nearly every row would become a support vector. So the vectors are the centres of
    clusters, and all rows decide their weights (a reduced SVM, solved through the Nyström map).
    """
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.kernel_approximation import Nystroem
    from sklearn.svm import LinearSVC

    gamma, size = 1 / rows.shape[1], min(SUPPORT_VECTORS, len(rows))
    centres = MiniBatchKMeans(size, random_state=seed, n_init=1).fit(rows).cluster_centers_
    mapping = Nystroem(gamma=gamma, n_components=size, random_state=seed).fit(centres)
    machine = LinearSVC(C=1.0, class_weight="balanced", dual=False).fit(mapping.transform(rows), drowsy)
    weights = mapping.normalization_.T @ machine.coef_[0]
    return Svm(gamma=gamma, vectors=mapping.components_.tolist(), weights=weights.tolist(), bias=machine.intercept_[0])
