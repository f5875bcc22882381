"""A scikit-learn model on the bench's steering features.

python examples/sklearn_detector.py trees.joblib
drowsebench run smoke --detector examples/sklearn_detector.py:Trees --param model=trees.joblib
"""

import sys
from collections import deque

import joblib
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from drowsebench.pipeline import Block, Decision, extract, feature_stream
from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate


class Trees:
    channels = ("steering",)
    step_s = 15.0

    def __init__(self, model: str) -> None:
        self.model, self.features = joblib.load(model), feature_stream("steering")
        self.votes = deque([0.0] * 120, maxlen=120)  # three minutes of windows

    def update(self, block: Block) -> Decision:
        self.votes.extend(self.model.predict_proba(self.features.push(block).values)[:, 1])
        return Decision(alarm=np.mean(self.votes) > 0.55, score=np.mean(self.votes))


if __name__ == "__main__":
    rows, labels = [], []
    for name in ("ring-gradual", "bus-gradual"):
        for driver in range(4):
            drive = simulate(load_scenario(name), driver, split="train", channels=["steering"])
            table = extract("steering", {"steering": drive.signals["steering"].values})
            rows.append(table.values)
            labels.append(np.interp(table.time_s, drive.kss.time_s, drive.kss.values) >= 7.5)
    trees = HistGradientBoostingClassifier(max_iter=30, class_weight="balanced", random_state=0)
    joblib.dump(trees.fit(np.concatenate(rows), np.concatenate(labels)), sys.argv[1])
