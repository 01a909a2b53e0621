"""The bundled data sets. Credits and licences are in bundled/NOTICE.md."""

from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hte_teach.data.errors import check_choice
from hte_teach.data.trial import Trial

COLON_COVARIATES = ["age", "female", "obstruct", "perfor", "adhere", "nodes", "differ"]
INDO_COVARIATES = ["age", "female", "risk", "sod", "pep", "recpanc", "difcan", "pdstent"]
BREAST_COVARIATES = ["age", "meno", "size", "grade3", "log_nodes", "log_pgr", "log_er"]
GUSTO_NAMES = {
    "age": "age",
    "sex": "female",
    "Killip": "killip",
    "sysbp": "systolic_bp",
    "pulse": "pulse",
    "pmi": "previous_mi",
    "miloc": "infarct_site",
}
PROSTATE_NAMES = {
    "age": "age",
    "wt": "weight_index",
    "pf": "in_bed",
    "hx": "cardiovascular",
    "hg": "haemoglobin",
    "sz": "tumour_size",
    "sg": "stage_grade",
    "bm": "bone_metastases",
}
SIZES = ["<=20", "20-50", ">50"]


def load_table(name: str) -> pd.DataFrame:
    """A bundled table as published: "colon", "gusto", "prostate", "indo_rct", "rotterdam", "gbsg".

    Examples
    --------
    >>> ht.load_table("rotterdam").shape
    (2982, 15)
    """
    check_choice("name", name, ("colon", "gusto", "prostate", "indo_rct", "rotterdam", "gbsg"))
    file = f"{name}.csv.gz" if name == "gusto" else f"{name}.csv"
    return pd.read_csv(str(files("hte_teach.data") / "bundled" / file))


def load_colon(
    horizon: float = 1826,
    *,
    endpoint: str = "death",
    arm: str = "Lev+5FU",
    fill_missing: bool = True,
    **options: Any,
) -> Trial:
    """Adjuvant chemotherapy against observation after surgery for colon cancer.

    From R's survival package (Moertel 1990, 1995). Time is in days.

    Parameters
    ----------
    horizon : number
        The day by which risk is measured; five years by default.
    endpoint : {"death", "recurrence", "recurrence_or_death"}
        Also the name of the event column. "recurrence" censors those who died without one, so its
        risk is that of a world without such deaths; "recurrence_or_death" has no competing risk.
    arm : {"Lev+5FU", "Lev"}
        The arm compared with observation: levamisole with fluorouracil, or levamisole alone.
    fill_missing : bool
        Fill gaps in `nodes` with 4 and in `differ` with 2, as Janse's talk does. If False, `data`
        keeps its gaps and the Trial fills them in its usual way.
    **options
        Further arguments of `Trial`, such as `censoring` or `scale`.

    Examples
    --------
    >>> ht.load_colon()
    Trial of 619 patients (304 treated, 315 control): 'death' by 1826 days, 7 covariates
    """
    check_choice("endpoint", endpoint, ("death", "recurrence", "recurrence_or_death"))
    check_choice("arm", arm, ("Lev+5FU", "Lev"))
    records = load_table("colon").query("rx in ['Obs', @arm]")
    recurrence, death = (records[records["etype"] == k].reset_index(drop=True) for k in (1, 2))
    frame = death if endpoint == "death" else recurrence
    if endpoint == "recurrence_or_death":
        frame = frame.assign(
            status=frame["status"] | death["status"],
            time=frame["time"].where(frame["status"] == 1, death["time"]),
        )
    if fill_missing:
        frame = frame.fillna({"nodes": 4, "differ": 2}).astype({"nodes": int})
    frame = frame.assign(
        trt=(frame["rx"] == arm).astype(int),
        female=1 - frame["sex"],
        differ=pd.Categorical(frame["differ"], categories=[1, 2, 3]),
    ).rename(columns={"status": endpoint})
    frame = frame[["id", "trt", "female", "age", *COLON_COVARIATES[2:], "time", endpoint]]
    follow_up = {"time": "time", "horizon": horizon, "unit": "days"}
    return _trial("colon", frame, "trt", endpoint, COLON_COVARIATES, **follow_up, **options)


def load_gusto() -> Trial:
    """GUSTO-I: tPA against streptokinase after a myocardial infarction, and death within 30 days.

    The covariates are `age`, `female`, `killip` (class I to IV of heart failure), `systolic_bp`
    (mmHg), `pulse`, `previous_mi` (an earlier infarction) and `infarct_site`. From the GUSTO
    Investigators (1993). Data obtained from http://hbiostat.org/data courtesy of the Vanderbilt
    University Department of Biostatistics.

    Examples
    --------
    >>> ht.load_gusto()
    Trial of 30510 patients (10348 treated, 20162 control): 'death', 7 covariates
    """
    table = load_table("gusto")
    frame = table[list(GUSTO_NAMES)].rename(columns=GUSTO_NAMES)
    frame = frame.astype({"killip": "category", "infarct_site": "category"})
    frame.insert(0, "trt", 1 * (table["tx"] == "tPA"))
    frame["female"] = 1 * (table["sex"] == "female")
    frame["previous_mi"] = 1 * (table["pmi"] == "yes")
    frame["death"] = table["day30"]
    return _trial("gusto", frame, "trt", "death", GUSTO_NAMES.values())


def load_prostate(horizon: float = 36, *, endpoint: str = "death", **options: Any) -> Trial:
    """Oestrogen (1 or 5 mg) against placebo or 0.2 mg, in advanced prostate cancer. Time is in months.

    The covariates are `age`, `weight_index`, `in_bed` (for any part of the day), `cardiovascular`
    (a history of such disease), `haemoglobin` (g/100 ml), `tumour_size` (square centimetres),
    `stage_grade` (an index of both) and `bone_metastases`. From Byar and Green (1980). Data obtained
    from http://hbiostat.org/data courtesy of the Vanderbilt University Department of Biostatistics.

    Parameters
    ----------
    horizon : number
    endpoint : {"death", "cancer", "other"}
        Death from any cause; or from prostate cancer or from other causes, which compete. The
        columns are `death`, and `cause` ("cancer", "other" or "alive").
    **options
        Further arguments of `Trial`, such as `scale="time"`.

    Examples
    --------
    >>> ht.average_effect(ht.load_prostate(endpoint="cancer")).iloc[2:5].round(3).to_dict()
    Filled in missing covariate values: 1 in 'age' with 73; 2 in 'weight_index' with 98; ...
    {'risk_control': 0.247, 'risk_treated': 0.139, 'benefit': 0.108}
    """
    check_choice("endpoint", endpoint, ("death", "cancer", "other"))
    table = load_table("prostate")
    named = {"alive": "alive", "dead - prostatic ca": "cancer"}
    causes = table["status"].map(named).fillna("other")
    high_dose = table["rx"].str.startswith(("1.0", "5.0"))
    arms = pd.DataFrame({"id": table["patno"], "trt": 1 * high_dose})
    frame = arms.join(table[list(PROSTATE_NAMES)].rename(columns=PROSTATE_NAMES)).assign(
        in_bed=1 * (table["pf"] != "normal activity"),
        haemoglobin=table["hg"].round(1),
        time=table["dtime"],
        death=1 * (causes != "alive"),
        cause=causes,
    )
    if endpoint != "death":
        options |= {"event_value": endpoint, "competing": list({"cancer", "other"} - {endpoint})}
    event = "death" if endpoint == "death" else "cause"
    follow_up = {"time": "time", "horizon": horizon, "unit": "months"}
    return _trial("prostate", frame, "trt", event, PROSTATE_NAMES.values(), **follow_up, **options)


def load_indo_rct() -> Trial:
    """Rectal indomethacin against placebo, to prevent pancreatitis after ERCP: a binary outcome.

    From R's medicaldata package (Elmunzer 2012). ERCP is an endoscopy of the bile and pancreatic
    ducts. `risk` is a post hoc risk score. The 0/1 covariates are `female`, `sod` (sphincter
    of Oddi dysfunction), `pep` (earlier pancreatitis after ERCP), `recpanc` (recurrent
    pancreatitis), `difcan` (difficult cannulation) and `pdstent` (pancreatic duct stent).

    Examples
    --------
    >>> ht.load_indo_rct()
    Trial of 602 patients (295 treated, 307 control): 'pancreatitis', 8 covariates
    """
    table = load_table("indo_rct")
    table = table.rename(columns={"rx": "trt", "gender": "female", "outcome": "pancreatitis"})
    frame = table[["id", "site", "trt", *INDO_COVARIATES, "pancreatitis"]].copy()
    for name in frame.select_dtypes(object).columns.drop("site"):
        frame[name] = frame[name].str.startswith("1_").astype(int)
    return _trial("indomethacin", frame, "trt", "pancreatitis", INDO_COVARIATES)


def load_rotterdam(horizon: float = 1826, *, adjust: bool = True) -> Trial:
    """Hormone therapy in the Rotterdam breast cancer cohort: recurrence or death, in days.

    From R's survival package (Royston and Altman 2013), with the columns of `load_gbsg`. It keeps
    the 1,546 node-positive patients, since no other was treated; `load_table` has them all. A
    death after follow-up for recurrence had ended counts as censoring at that earlier time.

    With `adjust`, the propensity is a logistic regression on the covariates. Confounding remains.
    Chemotherapy (`chemo`) predicts treatment but is not among the covariates shared with GBSG, as does
    the `year` of surgery, for which overlap fails.

    Examples
    --------
    >>> len(ht.load_rotterdam())
    1546
    """
    table = load_table("rotterdam").query("nodes > 0").reset_index(drop=True)
    died_in_follow_up = (table["death"] == 1) & (table["dtime"] <= table["rtime"])
    table = table.assign(
        time=table["rtime"],
        event=((table["recur"] == 1) | died_in_follow_up).astype(int),
        size=pd.Categorical(table["size"], SIZES),
    )
    return _breast_cancer(table, ["year", "chemo"], horizon, adjust)


def load_gbsg(horizon: float = 1826, *, adjust: bool = True) -> Trial:
    """Hormone therapy in the German Breast Cancer Study Group: recurrence or death, in days.

    From R's survival package (Royston and Altman 2013). Hormone therapy is tied to menopause
    (`meno`), so `adjust` fits a logistic propensity model. `size` is in millimetres, `grade3` marks
    grade 3, and the `log_` columns are log(nodes) and log(1 + each receptor level).

    Examples
    --------
    >>> len(ht.load_gbsg())
    686
    """
    table = load_table("gbsg").rename(columns={"rfstime": "time", "status": "event"})
    table["size"] = pd.cut(table["size"], [0, 20, 50, np.inf], labels=SIZES).cat.as_unordered()
    return _breast_cancer(table, [], horizon, adjust)


def _breast_cancer(table: pd.DataFrame, extra: list[str], horizon: float, adjust: bool) -> Trial:
    table = table.assign(
        grade3=(table["grade"] == 3).astype(int),
        log_nodes=np.log(table["nodes"]),
        log_pgr=np.log1p(table["pgr"]),
        log_er=np.log1p(table["er"]),
    )
    logistic = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8))
    frame = table[["pid", "hormon", *BREAST_COVARIATES, "nodes", *extra, "time", "event"]]
    roles = {"time": "time", "horizon": horizon, "unit": "days"}
    roles["propensity"] = logistic if adjust else None
    return _trial("breast cancer", frame, "hormon", "event", BREAST_COVARIATES, **roles)


def _trial(source: str, frame: Any, arm: str, event: str, covariates: Any, **roles: Any) -> Trial:
    trial = Trial(frame, treatment=arm, event=event, covariates=covariates, **roles)
    trial.source = source
    return trial
