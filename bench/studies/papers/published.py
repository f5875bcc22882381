"""The figures that the papers print. They are quoted for comparison, and are no targets."""

from typing import NamedTuple


class HuangFigures(NamedTuple):
    accuracy: float
    recall: float
    precision: float
    auc: float
    training_s: float


class ArefnezhadFigures(NamedTuple):
    accuracy: float
    auc: float
    features: int


# Huang and Deng, Applied Sciences 12(12):6007, 2022, table 7.
HUANG = {
    "pca-bpnn": HuangFigures(accuracy=0.972, recall=0.982, precision=0.975, auc=0.973, training_s=0.182),
    "pca-cfnn": HuangFigures(accuracy=0.979, recall=0.985, precision=0.981, auc=0.973, training_s=0.231),
    "pca-svm": HuangFigures(accuracy=0.948, recall=0.984, precision=0.943, auc=0.914, training_s=50.719),
    "pca-knn": HuangFigures(accuracy=0.946, recall=0.971, precision=0.948, auc=0.920, training_s=0.107),
    "bpnn": HuangFigures(accuracy=0.961, recall=0.972, precision=0.966, auc=0.970, training_s=0.441),
    "cfnn": HuangFigures(accuracy=0.961, recall=0.973, precision=0.964, auc=0.970, training_s=0.982),
    "svm": HuangFigures(accuracy=0.933, recall=0.973, precision=0.928, auc=0.892, training_s=64.963),
    "knn": HuangFigures(accuracy=0.930, recall=0.958, precision=0.936, auc=0.900, training_s=0.115),
}
# Their tables 2 and 4: the trained observer's rating for each KSS, and whether the paper calls it drowsy.
OBSERVER_RATINGS = {
    "1 to 5": ("0, not drowsy", False),
    "6": ("1, slightly drowsy", True),
    "7": ("2, moderately drowsy", True),
    "8": ("3, very drowsy", True),
    "9": ("4, extremely drowsy", True),
}
# Arefnezhad et al., Sensors 19(4):943, 2019, table 5.
AREFNEZHAD = {
    "steering-all": ArefnezhadFigures(accuracy=0.8839, auc=0.71, features=36),
    "steering-fisher": ArefnezhadFigures(accuracy=0.8973, auc=0.79, features=6),
    "steering-t-test": ArefnezhadFigures(accuracy=0.9021, auc=0.85, features=5),
    "steering-correlation": ArefnezhadFigures(accuracy=0.9647, auc=0.95, features=25),
    "steering-mutual-information": ArefnezhadFigures(accuracy=0.8812, auc=0.78, features=6),
    "steering-fuzzy": ArefnezhadFigures(accuracy=0.9641, auc=0.95, features=10),
    "steering": ArefnezhadFigures(accuracy=0.9812, auc=0.97, features=5),
}
