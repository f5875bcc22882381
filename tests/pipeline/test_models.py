import json

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from drowsebench.pipeline import DetectorInputError
from drowsebench.pipeline.models import fitting, load_model, selection, shipped_models
from drowsebench.pipeline.models.alarm import Alarm
from drowsebench.pipeline.models.model import AlarmRule
from drowsebench.pipeline.models.selection import NeuroFuzzySelector


def table(count=600, seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(count, 6))
    return rows, rows[:, 0] + rows[:, 1] ** 2 + rng.normal(0, 0.5, count) > 1.2


def stored(thing):
    return type(thing).model_validate_json(thing.model_dump_json())


@pytest.mark.parametrize("cascade", [True, False])
def test_a_stored_network_equals_torch_and_repeats_by_seed(cascade):
    torch = pytest.importorskip("torch", reason="training a network needs torch")
    (rows, drowsy), (new, truth) = table(), table(seed=1)
    network, again, other = (
        fitting.fit_network(rows, drowsy, np.arange(600) % 4 == 0, seed, cascade) for seed in (1, 1, 2)
    )
    assert network == again != other
    assert [np.shape(layer.weights) for layer in network.layers] == (
        [(20, 6), (10, 26), (1, 36)] if cascade else [(20, 6), (10, 20), (1, 10)]
    )
    layers = [torch.nn.Linear(*np.shape(layer.weights)[::-1]) for layer in network.layers]
    for ours, theirs in zip(network.layers, layers, strict=True):
        theirs.load_state_dict({"weight": torch.tensor(ours.weights), "bias": torch.tensor(ours.bias)})
    expected = fitting.forward(layers, torch.tensor(new, dtype=torch.float32), cascade).sigmoid().detach().numpy()
    assert stored(network).vote(new) == pytest.approx(expected, abs=1e-5)
    assert balanced_accuracy_score(truth, expected > 0.5) > 0.8


def test_stored_pca_svm_and_neighbours_equal_scikit_learn():
    (rows, drowsy), (new, _) = table(), table(seed=1)
    wide = np.hstack([rows, 5 * rows[:, :2] + 3])
    assert stored(fitting.fit_pca(wide))(wide) == pytest.approx(
        make_pipeline(StandardScaler(), PCA(0.95)).fit_transform(wide)
    )
    machine = SVC(gamma=0.01, class_weight="balanced").fit(rows, drowsy)
    assert stored(fitting.fit_svm(rows, drowsy, 0.01)).margin(new) == pytest.approx(machine.decision_function(new))
    nearest = KNeighborsClassifier(3).fit(rows, drowsy)
    assert stored(fitting.fit_neighbours(rows, drowsy)).vote(new) == pytest.approx(nearest.predict_proba(new)[:, 1])


def test_the_small_svm_is_as_good_as_the_exact_one():
    (rows, drowsy), (new, truth) = table(3000), table(3000, seed=1)
    small, exact = fitting.fit_small_svm(rows, drowsy, 1 / 6, 0), fitting.fit_svm(rows, drowsy, 1 / 6)
    assert len(small.vectors) == 200 < len(exact.vectors)
    ours, theirs = (balanced_accuracy_score(truth, each.margin(new) > 0) for each in (small, exact))
    assert ours > theirs - 0.01


def test_the_alarm_has_hysteresis():
    votes = np.array([0.45, 0.55, 0.45, 0.39, 0.45, 0.51])
    alarm, score = Alarm(AlarmRule(smoothing_s=6, hysteresis=0.1), 6.0).push(votes, np.full(6, 0.5))
    assert alarm.tolist() == [False, True, True, False, False, True]
    assert score == pytest.approx(votes - 0.5)


def test_the_shipped_models_are_what_they_claim():
    physio, steering, fusion = (load_model(shipped_models()[name]) for name in ("physio", "steering", "fusion"))
    network = physio.members[0].classifier
    assert network.cascade and [len(layer.bias) for layer in network.layers] == [20, 10, 1]
    assert len(physio.members[0].projection.bias) < len(physio.members[0].features) == 15
    assert len(steering.members[0].classifier.vectors) <= 1000
    for model in (physio, steering, fusion):
        assert {split for split, _, _ in model.trained_on.people} == {"train"}
        assert model.trained_on.false_alarms_per_hour == 1


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda model: model.update(format=2), "format"),
        (lambda model: model["members"][0]["features"].pop(), "inputs"),
        (lambda model: model["members"][0]["classifier"]["weights"].pop(), "support vectors"),
        (lambda model: model["members"][0].update(channels=["ppg"]), "not of the steering-at-speed set"),
    ],
)
def test_a_damaged_model_is_refused(write, damage, words):
    model = json.loads(shipped_models()["steering"].read_text())
    damage(model)
    with pytest.raises(DetectorInputError, match=f"bad.json.*{words}"):
        load_model(write("bad.json", json.dumps(model)))


def planted(count):
    rng = np.random.default_rng(0)
    rows, label = rng.normal(size=(count, 30)), rng.random(count) < 0.3
    rows[:, [3, 11, 17, 28]] += np.outer(label, [1.4, -1.0, 0.8, 0.65])
    return rows * rng.uniform(0.01, 100, 30), label


def test_the_selector_finds_planted_features_that_the_untuned_system_misses():
    rows, label = planted(4000)
    pipeline = make_pipeline(NeuroFuzzySelector(iterations=8), StandardScaler(), SVC()).fit(
        rows, np.where(label, "b", "a")
    )
    assert pipeline[0].get_support(indices=True).tolist() == [3, 11, 17, 28]
    assert set(NeuroFuzzySelector(iterations=0).fit(rows, label).get_support(indices=True)) < {3, 11, 17, 28}
    with pytest.raises(ValueError, match="two classes"):
        NeuroFuzzySelector().fit(rows, np.ones(4000))


def test_the_indexes_equal_scipy_and_scikit_learn():
    from scipy.stats import pearsonr, ttest_ind
    from sklearn.metrics import mutual_info_score

    rows, label = planted(800)
    x = rows[:, 3]
    a, b = x[label], x[~label]
    expected = [
        (a.mean() - b.mean()) ** 2 / (a.var(ddof=1) + b.var(ddof=1)),
        abs(pearsonr(x, label).statistic),
        abs(ttest_ind(a, b, equal_var=False).statistic),
        mutual_info_score(x.argsort().argsort() // 50, label),
    ]
    assert selection.filter_indexes(np.column_stack([x, np.ones(800)]), label) == pytest.approx(
        np.array([expected, [0] * 4])
    )


def test_the_fuzzy_system_on_worked_cases():
    crisp = selection.UNTUNED * [[1], [0.1]]
    indexes = np.array([[0, 0, 0, 0], [0.5, 0, 0, 0], [1, 1, 0, 0], [1, 1, 0.5, 0.5], [0.75, 1, 0.5, 0.5]])
    assert len(selection.RULES) == 81
    assert selection.importance(indexes, crisp) == pytest.approx([0, 0, 0.5, 1, 0.75])


def test_the_surrogate_ranks_subsets_as_the_exact_svm_does():
    rng = np.random.default_rng(1)
    holdout = selection.HoldoutSvm(*planted(2000), None, rng)
    subsets = [keep for keep in rng.random((30, 30)) < rng.uniform(0.1, 0.7, (30, 1)) if keep.any()]
    errors = [[error(keep) for keep in subsets] for error in (holdout.surrogate_error, holdout.exact_error)]
    print(f"rank correlation {spearmanr(*errors).statistic:.3f}")
    assert spearmanr(*errors).statistic > 0.9
