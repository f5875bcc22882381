"""Fitted classifiers as plain numbers. Each turns rows of features into votes from 0 (alert) to 1 (drowsy)."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..signals import Floats, kernel

Vector = tuple[float, ...]
Matrix = tuple[Vector, ...]


class Stored(BaseModel):
    """A part of a model file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Layer(Stored):
    """weights @ x + bias. It serves for scaling and principal components too."""

    weights: Matrix
    bias: Vector

    @model_validator(mode="after")
    def _rectangular(self) -> Self:
        if len(self.weights) != len(self.bias) or len({len(row) for row in self.weights}) != 1:
            raise ValueError("weights need one row for each bias, all of one length")
        return self

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        return np.array(self.weights), np.array(self.bias)

    def __call__(self, rows: Floats) -> Floats:
        weights, bias = self._arrays
        if rows.shape[1] != weights.shape[1]:
            raise ValueError(f"a layer with {weights.shape[1]} inputs follows one with {rows.shape[1]} outputs")
        return _affine(np.ascontiguousarray(rows), weights, bias)


class Network(Stored):
    """Hidden layers of tanh, and one logistic output. In a cascade, each layer also sees all that came before."""

    kind: Literal["network"] = "network"
    cascade: bool
    layers: tuple[Layer, ...] = Field(min_length=1)

    def vote(self, rows: Floats) -> Floats:
        for layer in self.layers[:-1]:
            hidden = np.tanh(layer(rows))
            rows = np.hstack([rows, hidden]) if self.cascade else hidden
        votes: Floats = (1 + np.tanh(self.layers[-1](rows)[:, 0] / 2)) / 2
        return votes


class Svm(Stored):
    """A support-vector machine with a Gaussian kernel. Its vote runs from 0 to 1 across the margin."""

    kind: Literal["svm"] = "svm"
    gamma: float = Field(gt=0)
    vectors: Matrix
    weights: Vector
    bias: float

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        return np.array(self.vectors), np.array(self.weights)

    def margin(self, rows: Floats) -> Floats:
        vectors, weights = self._arrays
        if vectors.shape != (len(weights), rows.shape[1]):
            raise ValueError(f"needs {len(weights)} support vectors of {rows.shape[1]} numbers")
        return _gaussian_sums(np.ascontiguousarray(rows), vectors, weights, self.gamma) + self.bias

    def vote(self, rows: Floats) -> Floats:
        return np.clip((self.margin(rows) + 1) / 2, 0, 1)


class Neighbours(Stored):
    """The vote is the share of drowsy rows among the k nearest."""

    kind: Literal["neighbours"] = "neighbours"
    k: int = Field(ge=1)
    rows: Matrix
    drowsy: tuple[bool, ...]

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        return np.array(self.rows), np.array(self.drowsy, dtype=np.float64)

    def vote(self, rows: Floats) -> Floats:
        known, drowsy = self._arrays
        if known.shape != (len(drowsy), rows.shape[1]) or self.k > len(known):
            raise ValueError(f"needs {max(len(drowsy), self.k)} rows of {rows.shape[1]} numbers")
        return _nearest_mean(np.ascontiguousarray(rows), np.ascontiguousarray(known.T), drowsy, self.k)


Classifier = Annotated[Network | Svm | Neighbours, Field(discriminator="kind")]


@kernel
def _affine(rows: Floats, weights: Floats, bias: Floats) -> Floats:
    """weights @ row + bias for each row. Not by BLAS, whose rounding depends on how many rows come at once."""
    out = np.empty((len(rows), len(bias)))
    for row in range(len(rows)):
        for unit in range(len(bias)):
            total = bias[unit]
            for k in range(rows.shape[1]):
                total += weights[unit, k] * rows[row, k]
            out[row, unit] = total
    return out


@kernel
def _gaussian_sums(rows: Floats, vectors: Floats, weights: Floats, gamma: float) -> Floats:
    """For each row, the weighted sum of its Gaussian kernels with the support vectors."""
    out = np.zeros(len(rows))
    for row in range(len(rows)):
        for vector in range(len(vectors)):
            distance = 0.0
            for k in range(rows.shape[1]):
                distance += (rows[row, k] - vectors[vector, k]) ** 2
            out[row] += weights[vector] * np.exp(-gamma * distance)
    return out


@kernel
def _nearest_mean(rows: Floats, columns: Floats, labels: Floats, k: int) -> Floats:
    """For each row, the mean label of its k nearest neighbours. `columns` has one known row in each column."""
    out = np.zeros(len(rows))
    distances = np.empty(len(labels))
    for row in range(len(rows)):
        distances[:] = 0
        for feature in range(len(columns)):
            for other in range(len(labels)):
                distances[other] += (rows[row, feature] - columns[feature, other]) ** 2
        for _ in range(k):
            nearest = np.argmin(distances)
            out[row] += labels[nearest]
            distances[nearest] = np.inf
    return out / k
