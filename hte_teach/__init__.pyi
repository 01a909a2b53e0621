from . import plots, widgets
from .classroom.checks import check, slip
from .classroom.export import export_benefit, export_report
from .classroom.patient import her_table, our_patient
from .classroom.quiz import quiz
from .data.datasets import (
    load_colon,
    load_gbsg,
    load_gusto,
    load_indo_rct,
    load_prostate,
    load_rotterdam,
    load_table,
)
from .data.folds import assign_folds
from .data.simulate import simulate_trial
from .data.trial import Trial
from .effects import average_effect, subgroup_effects
from .evic.delivered import delivered_evic, trial_evic
from .evic.miscalibration import miscalibrate, recalibrate
from .evic.scenarios import beta_c_statistic, risk_distribution, scenario_evic, simulate_evic
from .evic.value import break_even_risk, icer, individualised_care, net_benefit
from .files.reading import read_table, read_trial
from .heterogeneity.modifiers import benefit_along, effect_modifiers
from .heterogeneity.omnibus import heterogeneity_test
from .learners.dr import DRLearner
from .learners.ensemble.learner import EnsembleLearner
from .learners.forest import CausalForest
from .learners.r import RLearner
from .learners.risk import RiskLearner
from .learners.s import SLearner
from .learners.t import TLearner
from .learners.x import XLearner
from .models.censoring import censoring_weights, completed_outcome
from .models.scores import benefit_scores
from .report.analysis import analyse
from .report.settings import read_settings
from .risk_modelling import baseline_risk, risk_interaction, risk_performance, risk_strata
from .validation.balance import balance_table
from .validation.bootstrap import bootstrap_benefit, resample
from .validation.calibration import (
    calibration_curve,
    calibration_errors,
    calibration_groups,
    calibration_line,
)
from .validation.discrimination import (
    c_for_benefit,
    concentration_of_benefit,
    policy_value,
    toc_areas,
    toc_curve,
)
from .validation.held_out import cross_predict, held_out
from .validation.matching import matched_pairs
from .validation.report import validate
from .validation.sample_size import sample_size
from .validation.verdict import verdict
