import numpy as np
import pytest
from sklearn import metrics as reference

from gaopt.errors import GaoptError
from gaopt.stats.metrics import MEASURES, class_report, find_metric, ratio

CLASSES = ["a", "b:c", "d", "only predicted", "never seen"]


def outputs(seed):
    rng = np.random.default_rng(seed)
    predicted = rng.choice([0, 1, 3], (2, 40))  # Class 2 is never predicted.
    return rng.integers(0, 3, 40), predicted


def expected(measure, gold, predicted, **options):
    return getattr(reference, f"{measure}_score")(gold, predicted, zero_division=0, **options)


def scores(name, gold, predicted):
    metric = find_metric(name, CLASSES)
    return metric.value(metric.tally(gold, predicted))


def test_accuracy_is_scikit_learns():
    gold, systems = outputs(0)
    wanted = [reference.accuracy_score(gold, predicted) for predicted in systems]
    assert scores("accuracy", gold, systems) == pytest.approx(wanted)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("average", ["micro", "macro"])
def test_averages_are_scikit_learns(measure, average):
    gold, systems = outputs(1)
    wanted = [expected(measure, gold, predicted, average=average) for predicted in systems]
    assert scores(f"{measure}_{average}", gold, systems) == pytest.approx(wanted)


@pytest.mark.parametrize("measure", MEASURES)
def test_each_class_scores_as_in_scikit_learn(measure):
    gold, systems = outputs(2)
    wanted = expected(measure, gold, systems[1], average=None, labels=range(len(CLASSES)))
    found = [scores(f"{measure}:{label}", gold, systems)[1] for label in CLASSES]
    assert found == pytest.approx(wanted)


def test_summed_tallies_of_folds_give_the_score_of_all_rows():
    gold, systems = outputs(3)
    metric = find_metric("f1_macro", CLASSES)
    folds = [metric.tally(gold[rows], systems[:, rows]) for rows in np.split(np.arange(40), [3, 9])]
    wanted = expected("f1", gold, systems[0], average="macro")
    assert metric.value(sum(folds))[0] == pytest.approx(wanted)


def test_the_class_report_is_scikit_learns():
    gold, systems = outputs(4)
    gold, predicted = np.array(CLASSES)[gold], np.array(CLASSES)[systems[0]]
    report = class_report(gold, predicted)
    names = list(report["classes"])
    assert names == CLASSES[:4]
    table = reference.precision_recall_fscore_support(gold, predicted, zero_division=0)
    for key, column in zip((*MEASURES, "support"), table, strict=True):
        assert [report["classes"][name][key] for name in names] == pytest.approx(column)
    for average in ("micro", "macro"):
        wanted = {m: expected(m, gold, predicted, average=average) for m in MEASURES}
        assert report[average] == pytest.approx(wanted)
    matrix = reference.confusion_matrix(gold, predicted)
    assert report["confusion"] == [
        [names[i], names[j], matrix[i, j]] for i, j in np.argwhere(matrix)
    ]


def test_other_names_are_left_to_scikit_learn_and_unknown_classes_refused():
    assert [find_metric(name, CLASSES) for name in ("f1", "f1_weighted", "roc_auc")] == [None] * 3
    with pytest.raises(GaoptError, match="Unknown class 'z'"):
        find_metric("f1:z", CLASSES)


def test_a_share_of_nothing_is_zero():
    assert ratio(np.array([1.0, 0.0]), np.array([4.0, 0.0])).tolist() == [0.25, 0]
