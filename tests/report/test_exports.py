"""Files that we write: users' text stays text, and nothing is overwritten."""

import csv
import re
from html import unescape
from html.parser import HTMLParser

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

import hte_teach as ht

TAGS = "html head meta title style body h1 h2 h3 p b ul li div img figure figcaption"
TAGS += " table caption thead tbody tr th td"
SCRIPT, IMAGE, MATHS = "<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', r"$\bad{ $x"


def inert_page(path):
    """The page's text, once it is shown to hold no script, link or outside resource."""

    class Check(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in TAGS.split()
            for name, value in attributes:
                assert name != "href" and not name.startswith("on")
                assert name != "src" or value.startswith("data:image/png;base64,")

    page = path.read_text(encoding="utf-8")
    Check().feed(page)
    assert not re.search(r"://|url\(|@import", page)
    return page


def cells_of(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_hostile_names_and_labels_stay_text_in_a_whole_report(tmp_path):
    data = ht.simulate_trial(400, "crossover").data
    frame = pd.DataFrame(
        {
            "=id": [f"{'=+-@'[k % 4]}SUM({k})" for k in range(400)],
            "<b>arm": data["trt"].map({1: IMAGE, 0: "=1+1"}),
            SCRIPT: data["event"].map({1: "décédé", 0: MATHS}),
            "$t$ {0}": data["time"],
            MATHS: data["biomarker"],
            "=x": pd.qcut(data["age"], 3, labels=[SCRIPT, "=" + MATHS, "a;b"]),
        }
    )
    path = tmp_path / "a&b $x$.csv"
    frame.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig")
    roles = {"treatment": "<b>arm", "treated": IMAGE, "event": SCRIPT, "event_value": "décédé"}
    trial = ht.read_trial(
        path, time="$t$ {0}", horizon=5, unit=MATHS, covariates=[MATHS, "=x"], **roles
    )
    costs = {"wtp": 100, "qalys": 1, "cost": 5, "currency": MATHS + SCRIPT}
    options = {"labels": {"title": SCRIPT}, "units": {MATHS: IMAGE}, "modifiers": ["=x"]}
    folder = ht.analyse(trial, threshold=0, identifier="=id", costs=costs, **options).save(tmp_path)
    page = unescape(inert_page(folder / "report.html"))
    assert all(text in page for text in (SCRIPT, IMAGE, MATHS, "a&b $x$.csv", "décédé"))
    assert "SUM(" not in page and folder.name == "a&b $x$"
    assert [row[0] for row in cells_of(folder / "patients.csv")] == [
        f"'{k}" for k in ["=id", *frame["=id"]]
    ]
    for table in folder.rglob("*.csv"):
        assert not any(cell.startswith("=") for row in cells_of(table) for cell in row), table
    assert pd.read_csv(folder / "patients.csv")["benefit"].min() < 0


def test_exported_rows_go_by_index_and_identifiers_stay_inert(remake, colon, tmp_path):
    odd = [-5, 7.0, " =1", "a;=1", "a\n@b", "\t+1", "P-1"]
    trial = remake(colon.data.assign(row=[*odd, *range(100, 712)]))
    benefit = pd.Series(-np.arange(619) / 1000)[::-1]
    path = ht.export_benefit(tmp_path / "b.csv", benefit, trial, identifier="row")
    header, *rows = cells_of(path)
    assert header == ["row", "row_2", "benefit"] and rows[1] == ["7", "2", "-0.001"]
    assert [rows[k][0] for k in (0, 2, 3, 6)] == ["-5", "' =1", "a;'=1", "P-1"]
    for delimiter in ",;\t":
        assert not any(re.match(r"\s*[=+@]", c) for row in cells_of(path, delimiter) for c in row)
    assert ht.export_benefit(tmp_path / "b.csv", benefit, trial, identifier="row") == path
    with pytest.raises(ValueError, match="'age' is missing or repeated"):
        ht.export_benefit(tmp_path / "c.csv", benefit, trial, identifier="age")


def test_every_part_of_a_report_is_escaped(tmp_path):
    table = pd.DataFrame({SCRIPT: [IMAGE]}, [IMAGE]).rename_axis(index=SCRIPT, columns=IMAGE)
    ax = ht.plots.forest(ht.subgroup_effects(ht.load_colon(), "female").set_axis([MATHS, SCRIPT]))
    ax.figure.set_label(IMAGE)
    parts = [IMAGE, table, table[SCRIPT], ax]
    assert inert_page(ht.export_report(tmp_path / "r.html", SCRIPT, {SCRIPT: parts}))
    plt.close("all")


@pytest.mark.parametrize("kind", ["series", "neighbours"])
def test_a_learner_that_may_hold_patients_is_not_saved(kind, tmp_path):
    trial = ht.simulate_trial(300, outcome="binary")
    learner = {
        "series": ht.RiskLearner(risk=trial.data["true_risk_control"]),
        "neighbours": ht.CausalForest(KNeighborsRegressor(30)),
    }[kind]
    folder = ht.analyse(trial, threshold=0.05, learner=learner).save(tmp_path)
    assert not (folder / "learner.pickle").exists()
    assert "is not saved with this report" in inert_page(folder / "report.html")
