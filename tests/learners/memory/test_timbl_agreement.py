import pytest

from learners import MemoryBasedClassifier
from tests import oracle
from tests.learners.memory.recording import CASES, recorded, run_case


@pytest.mark.parametrize("name", CASES)
def test_predictions_equal_the_recorded_ones(name):
    _, _, options, predictions = run_case(name)
    recorded_options, recorded_predictions = recorded()[name]
    assert options == recorded_options
    assert predictions == recorded_predictions.split()


@pytest.mark.parametrize(
    "option",
    [
        *("-a 1", "-a 2", "-a 4", "-q 2", "-mO", "-mM", "-mJ", "-mS", ":N", ":I", "-L", "-B", "+x"),
        *("-w gr", "-w nw", "-w ig", "-w x2", "-w sv", "-d Z", "-d ID", "-d IL", "-d ED:4:2"),
    ],
)
def test_the_recording_covers(option):
    assert any(option in options for options, _ in recorded().values())


@pytest.mark.skipif(not oracle.HAS_TIMBL, reason="timbl is not on PATH")
@pytest.mark.parametrize("name", ["diminutive-101", *(f"tied-{s}" for s in range(1000, 1020))])
def test_predictions_equal_the_live_ones(name):
    train, test, options, predictions = run_case(name)
    assert predictions == oracle.run_timbl(train, test, options)


def test_gain_ratio_is_the_one_that_timbl_prints():
    train, _ = oracle.diminutive_split()
    model = MemoryBasedClassifier().fit(train[:, :-1], train[:, -1])
    assert model.feature_weights_[11] == pytest.approx(0.325371814230901, abs=1e-15)
