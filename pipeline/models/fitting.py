"""Fit projections and classifiers on arrays: rows of features, and whether the driver was drowsy in each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..signals import Flags, Floats
from .classifiers import Layer, Neighbours, Network, Svm

if TYPE_CHECKING:
    import torch

HIDDEN_UNITS = (20, 10)
LEARNING_RATE = 0.01
MAX_EPOCHS = 200
VALIDATE_EVERY = 5  # epochs
PATIENCE_EPOCHS = 30  # training stops after this many without a better validation loss
KEPT_VARIANCE = 0.95
SMALL_SVM_VECTORS = 200
NEIGHBOURS = 3


def fit_scaling(rows: Floats) -> Layer:
    """The layer that gives each feature a mean of 0 and an SD of 1."""
    sd = np.where(rows.std(axis=0) > 0, rows.std(axis=0), 1.0)
    return Layer(weights=np.diag(1 / sd).tolist(), bias=(-rows.mean(axis=0) / sd).tolist())


def fit_pca(rows: Floats) -> Layer:
    """Standardise, then keep the principal components that hold 95% of the variance."""
    from sklearn.decomposition import PCA

    scaling = fit_scaling(rows)
    components = PCA(KEPT_VARIANCE, svd_solver="full").fit(scaling(rows)).components_
    return Layer(weights=(components @ scaling.weights).tolist(), bias=(components @ scaling.bias).tolist())


def fit_network(
    rows: Floats, drowsy: Flags, validation: Flags, seed: int, cascade: bool, decay: float = 0.0
) -> Network:
    """Adam on whole batches, with both classes weighed alike. Keeps the epoch that did best on the validation rows."""
    import torch
    from torch.nn.functional import binary_cross_entropy_with_logits

    layers = []
    width = rows.shape[1]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        for units in (*HIDDEN_UNITS, 1):
            layers.append(torch.nn.Linear(width, units))
            width = width + units if cascade else units
    parameters = [each for layer in layers for each in (layer.weight, layer.bias)]
    training_set = [torch.tensor(each[~validation], dtype=torch.float32) for each in (rows, drowsy)]
    validation_set = [torch.tensor(each[validation], dtype=torch.float32) for each in (rows, drowsy)]
    balance = torch.tensor((1 - drowsy.mean()) / drowsy.mean(), dtype=torch.float32)

    def loss(x: "torch.Tensor", y: "torch.Tensor") -> "torch.Tensor":
        return binary_cross_entropy_with_logits(forward(layers, x, cascade), y, pos_weight=balance)

    optimiser = torch.optim.Adam(parameters, lr=LEARNING_RATE, weight_decay=decay, fused=True)
    best_loss = np.inf
    best_epoch = 0
    best = []
    for epoch in range(1, MAX_EPOCHS + 1):
        optimiser.zero_grad()
        loss(*training_set).backward()
        optimiser.step()
        if epoch % VALIDATE_EVERY == 0:
            with torch.no_grad():
                validation_loss = loss(*validation_set).item()
            if validation_loss < best_loss:
                best_loss, best_epoch = validation_loss, epoch
                best = [each.tolist() for each in parameters]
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


def fit_svm(rows: Floats, drowsy: Flags, gamma: float) -> Svm:
    """A Gaussian SVM with C = 1 and both classes weighed alike."""
    from sklearn.svm import SVC

    machine = SVC(C=1.0, gamma=gamma, class_weight="balanced").fit(rows, drowsy)
    return Svm(
        gamma=gamma,
        vectors=machine.support_vectors_.tolist(),
        weights=machine.dual_coef_[0].tolist(),
        bias=machine.intercept_[0],
    )


def fit_small_svm(rows: Floats, drowsy: Flags, gamma: float, seed: int) -> Svm:
    """A Gaussian SVM that is small enough for a microcontroller.

    The classes overlap so much that nearly every row would become a support vector. So the vectors are the centres of
    clusters, and all rows decide their weights (a reduced SVM with the squared hinge loss, through the Nyström map).
    """
    from sklearn.cluster import MiniBatchKMeans
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import LinearSVC

    clusters = MiniBatchKMeans(min(SMALL_SVM_VECTORS, len(rows)), random_state=seed % 2**32, n_init=1)
    centres = clusters.fit(rows).cluster_centers_
    # The small ridge keeps the weights modest, so that single precision can sum them.
    eigenvalues, eigenvectors = np.linalg.eigh(rbf_kernel(centres, gamma=gamma))
    whitening = eigenvectors / np.sqrt(np.maximum(eigenvalues, 0) + 1e-3)
    machine = LinearSVC(C=1.0, class_weight="balanced", dual=False).fit(
        rbf_kernel(rows, centres, gamma) @ whitening, drowsy
    )
    return Svm(
        gamma=gamma,
        vectors=centres.tolist(),
        weights=(whitening @ machine.coef_[0]).tolist(),
        bias=machine.intercept_[0],
    )


def fit_neighbours(rows: Floats, drowsy: Flags) -> Neighbours:
    return Neighbours(k=NEIGHBOURS, rows=rows.tolist(), drowsy=drowsy.tolist())
