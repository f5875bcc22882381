"""The figures that the papers print. They are quoted for comparison, and are no targets."""

# Huang and Deng, Applied Sciences 12(12):6007, 2022, table 7: accuracy, recall, precision, AUC, training time in s.
HUANG = {
    "pca-bpnn": (0.972, 0.982, 0.975, 0.973, 0.182),
    "pca-cfnn": (0.979, 0.985, 0.981, 0.973, 0.231),
    "pca-svm": (0.948, 0.984, 0.943, 0.914, 50.719),
    "pca-knn": (0.946, 0.971, 0.948, 0.920, 0.107),
    "bpnn": (0.961, 0.972, 0.966, 0.970, 0.441),
    "cfnn": (0.961, 0.973, 0.964, 0.970, 0.982),
    "svm": (0.933, 0.973, 0.928, 0.892, 64.963),
    "knn": (0.930, 0.958, 0.936, 0.900, 0.115),
}
# Their tables 2 and 4: the trained observer's rating for each KSS, and whether the paper calls it drowsy.
OBSERVER_RATINGS = {
    "1 to 5": ("0, not drowsy", False),
    "6": ("1, slightly drowsy", True),
    "7": ("2, moderately drowsy", True),
    "8": ("3, very drowsy", True),
    "9": ("4, extremely drowsy", True),
}
# Arefnezhad et al., Sensors 19(4):943, 2019, table 5: accuracy, AUC and the number of features.
AREFNEZHAD = {
    "steering-all": (0.8839, 0.71, 36),
    "steering-fisher": (0.8973, 0.79, 6),
    "steering-t-test": (0.9021, 0.85, 5),
    "steering-correlation": (0.9647, 0.95, 25),
    "steering-mutual-information": (0.8812, 0.78, 6),
    "steering-fuzzy": (0.9641, 0.95, 10),
    "steering": (0.9812, 0.97, 5),
}
