import os

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hte_teach as ht


class Spy:
    """A student's own learner. Its "benefit" is the share of the trial that it was fitted to."""

    def fit(self, trial):
        self.seen = set(trial.data.id)

    def predict_benefit(self, patients):
        assert not self.seen & set(patients.id)
        return pd.Series(len(self.seen) / 619, patients.index)


def test_nobody_is_predicted_by_a_model_that_saw_them(colon):
    assert_allclose(ht.cross_predict(Spy(), colon), 0.8, atol=0.002)
    assert len(ht.cross_predict(Spy(), ht.resample(colon, 0))) == 619
    judged = ht.held_out(Spy(), colon)
    assert_allclose(judged.benefit, judged.fold / 10, atol=0.002)


def test_cross_predictions_land_on_the_right_patients(colon):
    held = ht.assign_folds(colon) == 2
    expected = ht.TLearner().fit(colon.take(~held)).predict_risks(colon.data[held])
    pd.testing.assert_frame_equal(
        ht.cross_predict(ht.TLearner(), colon, risks=True)[held], expected
    )


@pytest.mark.parametrize("resamples", [2, 39, 130])
def test_the_bootstrap_keeps_every_resample_and_takes_their_percentiles(resamples, colon):
    draws = [
        ht.TLearner().fit(ht.resample(colon, [0, k])).predict_benefit(colon)
        for k in range(resamples)
    ]
    table = ht.bootstrap_benefit(ht.TLearner(), colon, resamples)
    assert_allclose(
        table[["lower", "upper"]].T, np.quantile(draws, [0.025, 0.975], 0, method="weibull")
    )


def test_a_very_rare_covariate_never_stops_the_bootstrap(learner, colon, remake):
    trial = remake(colon.data.assign(perfor=colon.data.index.isin([0, 1, 2, 6]) * 1))
    table = ht.bootstrap_benefit(learner, trial, 8, patients=trial.data.head(10))
    assert table.shape == (10, 3) and (table.lower < table.upper).all()


def test_the_number_of_jobs_changes_nothing(colon):
    one, two = (ht.bootstrap_benefit(ht.DRLearner(), colon, 6, n_jobs) for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(one, two)


def test_repeated_work_moves_to_a_dask_cluster(colon):
    distributed = pytest.importorskip(
        "distributed", reason="Dask is optional: uv sync --group full"
    )

    class Where(Spy):
        def predict_benefit(self, patients):
            return pd.Series(os.getpid(), patients.index)

    expected = ht.bootstrap_benefit(ht.TLearner(), colon, 10)
    cluster = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.Client(**cluster), joblib.parallel_config(backend="dask"):
        pd.testing.assert_frame_equal(ht.bootstrap_benefit(ht.TLearner(), colon, 10, -1), expected)
        assert os.getpid() not in set(ht.cross_predict(Where(), colon, n_jobs=-1))


def test_simulated_power_follows_schoenfelds_formula():
    table = ht.sample_size([400], lambda p: -0.7 * p["female"], modifier="female", repeats=150)
    # About 130 events, a quarter in each cell: z = 0.7 / sqrt(16 / 130) = 2.0, so power is a half.
    assert table.power_interaction[400] == pytest.approx(0.5, abs=0.12)


def test_predictions_from_a_fit_to_the_same_patients_are_refused(colon, remake, tmp_path):
    fitted = ht.TLearner().fit(colon)
    renumbered = remake(colon.data.query("age > 60").reset_index(drop=True))
    own, women = fitted.predict_benefit(colon), remake(colon.data.query("female == 1"))
    shuffled = remake(colon.data.sample(frac=1, random_state=0).reset_index(drop=True))
    for predictions, trial in (
        (own, colon),
        (own.round(3), colon),
        (fitted.predict_risks(colon.data)["benefit"], colon),
        ("b", remake(colon.data.assign(b=own))),
        (fitted.predict_benefit(women), women),
        (fitted.predict_benefit(shuffled), shuffled),
        (fitted.predict_benefit(renumbered), renumbered),
        ("b", remake(colon.data.assign(b=own).query("female == 1"))),
        (pd.read_csv(ht.export_benefit(tmp_path / "b.csv", own, colon))["benefit"], colon),
        (ht.bootstrap_benefit(ht.XLearner(), colon, 5)["benefit"], colon),
        (ht.cross_predict(ht.SLearner(), colon), colon),
        (ht.CausalForest().fit(colon).predict_benefit(), colon),
    ):
        with pytest.raises(ValueError, match="fitted to these same patients.*learner itself"):
            ht.validate(predictions, trial)


def test_a_stored_column_is_still_refused_after_many_other_predictions(colon, remake):
    stored = remake(colon.data.assign(b=ht.RLearner(folds=3).fit(colon).predict_benefit(colon)))
    other = ht.SLearner().fit(colon)
    for _ in range(101):
        other.predict_benefit(colon)
    with pytest.raises(ValueError, match="fitted to these same patients"):
        ht.held_out("b", stored)


def test_of_predictions_for_everyone_only_the_other_half_may_be_judged(colon, remake):
    half = colon.data["id"] % 2 == 0
    everyone = ht.TLearner().fit(remake(colon.data[half])).predict_benefit(colon)
    assert len(ht.held_out(everyone, remake(colon.data[~half]))) == (~half).sum()
    for trial in (colon, remake(colon.data[half])):
        with pytest.raises(ValueError, match="fitted to these same patients"):
            ht.held_out(everyone.round(3), trial)


@pytest.mark.parametrize("order", [["noise"], ["female", "diabetes"]], ids=["unsorted", "sorted"])
@pytest.mark.parametrize(
    "covariates",
    [["female"], ["female", "diabetes"], ["age", "female", "diabetes"], ["age", "biomarker"]],
    ids=" ".join,
)
def test_other_patients_pass_even_if_they_are_alike(covariates, order):
    roles = {"treatment": "trt", "event": "event", "covariates": covariates}
    for seed in range(10):
        frames = (ht.simulate_trial(400, random_state=[seed, k]).data for k in (0, 1))
        one, other = (ht.Trial(f.sort_values(order, ignore_index=True), **roles) for f in frames)
        fitted = ht.TLearner().fit(one)
        fitted.predict_benefit(one)
        assert len(ht.held_out(fitted.predict_benefit(other), other)) == 400


def test_predictions_in_another_unit_are_refused():
    years = ht.SLearner().fit(ht.simulate_trial(500, outcome="time", random_state=1))
    trial = ht.simulate_trial(500)
    with pytest.raises(ValueError, match="in years, but .* percentage points"):
        ht.validate(years.predict_benefit(trial), trial)
