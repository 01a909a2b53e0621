"""A file as people save it gives the same trial as a clean one, or an error that says what to do."""

import gzip
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import hte_teach as ht
from hte_teach.files import formats
from hte_teach.files.cells import read_numbers

FILES = Path(__file__).parent / "samples"
colon = ht.load_table("colon").query("etype == 2 and rx != 'Lev'").head(80).reset_index(drop=True)
CLEAN = colon.assign(
    arm=colon["rx"],
    bmi=(20 + colon["id"] * 7 % 130 / 10).round(1),
    site=np.array(["Côlon droit", "Left side", "None"])[colon["id"] % 3],
)[["id", "arm", "age", "bmi", "site", "obstruct", "nodes", "time", "status"]]
CSV = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)
ROLES = {
    "treatment": "arm",
    "treated": "Lev+5FU",
    "event": "status",
    "time": "time",
    "horizon": 1826,
    "covariates": ["age", "bmi", "site", "obstruct", "nodes"],
}
EXPECTED = ht.Trial(CLEAN, **ROLES)


@pytest.fixture
def save(tmp_path):
    def write(text, name="trial.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def assert_same(path, **changes):
    trial = ht.read_trial(path, **ROLES | changes)
    for name in ("X", "treated", "events", "times"):
        np.testing.assert_array_equal(getattr(trial, name), getattr(EXPECTED, name))
    return trial


def as_csv(frame=CLEAN, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
    return path


ROWS = [list(CLEAN), *CLEAN.to_numpy().tolist()]
GROUPED = CLEAN["time"].map("{:,}".format)
THOUSANDS = as_csv(CLEAN.assign(time=GROUPED), sep=";")
SAVED = {
    "semicolons": as_csv(sep=";", decimal=","),
    "quoted decimal commas": as_csv(decimal=","),
    "tabs": as_csv(sep="\t"),
    "spaces": as_csv(sep=" ", na_rep="NA"),
    "sep line": "sep=;\n" + as_csv(sep=";"),
    "BOM and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "CR": CSV.replace("\n", "\r"),
    "title": "Colon trial; final, locked\nExported,2024\n\n" + CSV,
    "group names": "Patient,,,,Tumour,,,Outcome,\n" + CSV,
    "empty rows": CSV.replace("\n", "\n,,,,,,,,\n \n"),
    "empty columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "row names": as_csv(index=True),
    "row names without a header cell": as_csv(index=True)[1:],
    "stray spaces": CSV.replace(",", " , ").replace("Left side", "Left\xa0 side"),
    "separate accents": CSV.replace("ô", "o\u0302", 3),
    "NUL padding": HEADER + "\n" + BODY.replace(",", ",\0"),
    "NA": as_csv(na_rep="NA"),
    "point for missing": as_csv(na_rep="."),
    "yes and no": as_csv(
        CLEAN.assign(
            status=CLEAN["status"].map({0: "no", 1: "Yes"}), obstruct=CLEAN["obstruct"] > 0
        )
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_as_people_save_it(save, how):
    pd.testing.assert_frame_equal(assert_same(save(SAVED[how])).data, CLEAN)


def test_gzip(tmp_path):
    (tmp_path / "trial.CSV.GZ").write_bytes(gzip.compress(CSV.encode()))
    assert_same(tmp_path / "trial.CSV.GZ")


def test_the_trial_takes_the_callers_spelling(save):
    path = save(as_csv(CLEAN.assign(score=0.5).rename(columns=lambda name: f" {name.upper()}")))
    trial = assert_same(path, treatment="Arm", treated="lev+5fu ", propensity="score")
    assert {"Arm", "bmi", "score", "ID"} <= set(trial.data)
    assert (trial.data["Arm"] == "lev+5fu ").sum() == EXPECTED.treated.sum()
    assert not trial.randomised


def test_yes_is_one_only_in_a_column_of_yes_and_no(save):
    path = save(CSV.replace("Lev+5FU", "YES").replace("Obs", "No"))
    for treated in ("Yes", True, 1, None):
        assert_same(path, treated=treated)
    assert (ht.read_trial(path, **ROLES | {"treated": "no"}).treated != EXPECTED.treated).all()
    path = save(CSV.replace("Lev+5FU", "2").replace("Obs", "1"))
    assert_same(path, treated="2")
    with pytest.raises(ValueError, match="treated='Yes' is not among"):
        ht.read_trial(path, **ROLES | {"treated": "Yes"})


@pytest.mark.parametrize(
    ("text", "message", "settle"),
    [
        (CSV + "Total,,4739,,,,,157607,44\n", "Line 82 .* totals.*skip=", {"skip": [82]}),
        (CSV + "* locked in May,,,,,,,,\n", "Line 82 .* footnote.*skip=", {"skip": [82]}),
        (CSV + "\n* locked in May\n", "Line 83 .* width of 1.*skip=", {"skip": 83}),
        (CSV + HEADER.upper(), "Line 82 repeats.*skip=", {"skip": [82]}),
        (f"{HEADER}\n,,years,,,,,days,\n{BODY}", "Line 2 .*'years'.*skip=", {"skip": [2]}),
        ("a,a,a,a,b,b,b,c,c\n" + CSV, "Line 2 .*header=2", {"header": 2}),
        (THOUSANDS.replace(",", "."), "'time' has '1.521'.*decimal=", {"decimal": ","}),
        (as_csv(CLEAN.assign(time=GROUPED)), "'time' has '1,521'.*decimal=", {"decimal": "."}),
        (CSV.replace("Obs", "OBS", 1), "'arm' .* letter case.*case=", {"case": {"arm": "merge"}}),
        (as_csv(na_rep="?"), "'nodes' is not a number.*'\\?'(?s:.*)missing=", {"missing": "?"}),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_refusal_and_the_argument_that_settles_it(save, text, message, settle):
    with pytest.raises(ValueError, match=message):
        ht.read_trial(save(text), **ROLES)
    assert_same(save(text), **settle)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no patients"),
        (BODY, "Line 1 .*header="),
        (CSV.replace("20.7", "20,7", 1), "Line 2 has a width of 10, not 9"),
        (CSV.replace("20.7,", "", 1), "Line 2 has a width of 8, not 9"),
        (CSV.replace("Left", '"Left', 1), "Line 2 .* quotation mark"),
        (CSV.replace("Left", '"Left', 1).replace("None", 'None"', 1), "Line 2 .* swallows"),
        (CSV.replace("id,", "age,", 1), "Several columns are called 'age'"),
        (CSV.replace("id,arm,age", "AGE,arm,Age"), "no column 'age'.*'AGE', 'arm', 'Age'"),
        (CSV.replace("20.7", "about 20", 1), "'bmi' is not a number in 1 .*'about 20'"),
        (SAVED["semicolons"].replace("20,7", "<21", 1), "'bmi' is not a number in 1 .*'<21'"),
        (CSV.replace("Obs", "", 1), "'arm' is missing in 1"),
    ],
    ids=lambda value: value[:12],
)
def test_broken_files(save, text, message):
    with pytest.raises(ValueError, match=message):
        ht.read_trial(save(text), **ROLES)


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_a_number_with_two_readings(save, mark, other):
    path = save(f"id;dose\n1;12\n2;1{mark}234\n")
    with pytest.raises(ValueError, match=f"'dose' has '1{mark}234'.*decimal="):
        ht.read_table(path)
    assert ht.read_table(path, decimal=mark)["dose"].tolist() == [12, 1.234]
    assert ht.read_table(path, decimal=other)["dose"].tolist() == [12, 1234]


def test_evidence_for_the_decimal_mark(save):
    assert ht.read_table(save("a,b\n1.234,1\n"))["a"][0] == 1.234
    assert ht.read_table(save("a;b\n1.234;2,5\n0.5;1\n"))["a"][0] == 1.234
    assert ht.read_table(save("a;b\n1 234,5;−2,5\n")).loc[0].tolist() == [1234.5, -2.5]
    for other in ("2,5", "2.5"):  # no column settles another's mark
        with pytest.raises(ValueError, match="'a' has '1.234'.*decimal="):
            ht.read_table(save(f"a;b\n1.234;{other}\n"))
    unused = save(as_csv(CLEAN.assign(dose="1.234", answers="1,2"), sep=";"))
    assert assert_same(unused).data["dose"][0] == "1.234"


def test_codes_and_labels_keep_their_meaning(save):
    text = (
        "id,gene,code,centre,age\n"
        "12345678901234567,AA,250.1,10,99\n12345678901234568,Aa,250.10,2,-9\n1_2,aa,250.1,99,50\n"
    )
    missing = {"Centre": [99], "age": "-9.0"}
    table = ht.read_table(save(text), categorical=["code", "CENTRE"], missing=missing)
    assert table["id"].tolist() == ["12345678901234567", "12345678901234568", "1_2"]
    assert table["gene"].tolist() == ["AA", "Aa", "aa"]
    assert table["code"].tolist() == ["250.1", "250.10", "250.1"]
    assert table["centre"].cat.categories.tolist() == [2, 10]
    np.testing.assert_array_equal(table["age"], [99, np.nan, 50])


def test_identifiers_keep_their_leading_zeros_and_padded_times_stay_numbers(save):
    padded = CLEAN.assign(
        id=CLEAN["id"].map("{:04}".format), time=[f"{k:04}" for k in range(30, 2430, 30)]
    )
    trial = ht.read_trial(save(padded.to_csv(index=False)), **ROLES)
    assert trial.data["id"].tolist() == padded["id"].tolist()
    assert trial.times.tolist() == list(range(30, 2430, 30))
    table = ht.read_table(save("id,age\n007,08\nNA,08\n100,11\n099,12\n"), missing=[99])
    assert table["id"].fillna("").tolist() == ["007", "NA", "100", "099"]
    assert table["age"].tolist() == [8, 8, 11, 12]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_encoding_is_never_guessed(save, encoding):
    path = save(CSV, encoding=encoding)
    with pytest.raises(ValueError, match=f"encoding=.*{encoding}"):
        ht.read_table(path)
    assert "Côlon droit" in set(ht.read_table(path, encoding=encoding)["site"])


def test_utf16_without_its_mark(save):
    assert ht.read_table(save("a,b\n1,2\n", encoding="utf-16-le")).to_dict("list") == {
        "a": [1],
        "b": [2],
    }


def test_excel(tmp_path):
    path = tmp_path / "trial.xlsx"
    shifted = [[None, *row] for row in [[], ["Colon trial"], [], *ROWS]]
    workbook(path, Notes=[["Locked"], ["in May"]], Data=shifted)
    pd.testing.assert_frame_equal(assert_same(path).data, CLEAN)

    workbook(path, Old=ROWS[:9], New=[*shifted, [None, "Mean", None, 59.2]])
    with pytest.raises(ValueError, match="'Old', 'New'.*sheet="):
        ht.read_table(path)
    with pytest.raises(ValueError, match="Line 85 .* totals"):
        ht.read_table(path, sheet="new")
    assert_same(path, sheet="new", skip=[85])

    workbook(path, Data=[["a", "b"], [1.234, 1], ["2,5", "#DIV/0!"]])
    assert ht.read_table(path).to_dict("list") == {"a": [1.234, 2.5], "b": [1, "#ERROR"]}


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_value_labels(tmp_path, kind):
    path = tmp_path / f"trial.{kind}"
    coded = CLEAN.assign(
        arm=1 + (CLEAN["arm"] != "Obs"),
        site=CLEAN["id"] % 3,
        obstruct=2 - CLEAN["obstruct"],
        nodes=CLEAN["nodes"].fillna(99).astype(int),
    )
    labels = {
        "arm": {1: "Obs", 2: "Lev+5FU"},
        "site": {0: "Côlon droit", 1: "Left side", 2: "None"},
        "obstruct": {1: "Yes", 2: "No"},
        "status": {0: "Alive", 1: "Dead"},
        "nodes": {99: "Unknown"},
    }
    write = getattr(pyreadstat, f"write_{kind}")
    write(coded, str(path), variable_value_labels=labels)
    with pytest.raises(ValueError, match="'nodes' .* 99 .*'Unknown'.*missing="):
        ht.read_trial(path, **ROLES)
    assert_same(path, missing={"nodes": [99]})
    assert_same(path, missing="unknown", treated=2, event_value="dead")
    assert ht.read_table(path, numeric=["nodes"])["nodes"].max() == 99

    labels["arm"] = {1: "No", 2: "Yes"}
    write(coded, str(path), variable_value_labels=labels)
    for treated in (2, "Yes", True, None):
        assert_same(path, missing="unknown", treated=treated)


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(CLEAN, str(tmp_path / "trial.xpt"))
    assert_same(tmp_path / "trial.xpt")


@pytest.mark.filterwarnings("error::UserWarning")
def test_r():
    trial = assert_same(FILES / "trial.rds")
    assert trial.data["differ"].cat.categories.tolist() == [1, 2, 3]
    assert trial.data["entry"][0] == pd.Timestamp("2020-01-02")
    with pytest.raises(ValueError, match="'trial', 'first'.*sheet="):
        ht.read_table(FILES / "several.RData")
    first = ht.read_table(FILES / "several.RData", sheet="first")
    assert first[["remark", "seen", "grade"]].isna().sum(axis=1).tolist() == [0, 3, 0]
    assert first["seen"].dropna().tolist() == [1, 0]
    assert first["grade"].cat.categories.tolist() == ["low", "high"]


@pytest.mark.parametrize(
    "kind", ["xlsx", "xls", "dta", "sav", "sas7bdat", "xpt", "rds", "gz", "pdf"]
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_wrong_extension(save, kind):
    with pytest.raises(ValueError, match="extension"):
        ht.read_table(save(CSV, f"trial.{kind}"))


def test_only_local_files(tmp_path):
    with pytest.raises(FileNotFoundError, match="on this computer"):
        ht.read_table(tmp_path.as_uri())
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        ht.read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("name", ["trial.xls", "trial.sas7bdat", "awkward.rds"])
def test_sound_files_from_other_programs(name):
    assert_same(FILES / name)


def test_havens_missing_codes_are_gaps():
    table = ht.read_table(FILES / "awkward.rds")
    assert table["nodes"].isna().equals(CLEAN["nodes"].isna()) and table["score"].isna().sum() == 2


def test_havens_value_labels_say_which_arm_is_which():
    with pytest.raises(ValueError, match="labelled 'Placebo'.*treated=0"):
        ht.read_trial(FILES / "awkward.rds", **ROLES | {"treatment": "coded", "treated": None})
    assert_same(FILES / "awkward.rds", treatment="coded", treated=0)


def test_rs_less_usual_columns():
    table = ht.read_table(FILES / "awkward.rds")
    np.testing.assert_allclose(
        table["z"], (CLEAN["age"] - CLEAN["age"].mean()) / CLEAN["age"].std()
    )
    assert table["visit"].isna().sum() == 1 and table["visit"][1] == pd.Timestamp("2019-04-15")
    assert table["tagged"].isna().sum() == 2 and set(table["sex"]) == {"M", "F"}
    assert table["smoker"].fillna(-1).tolist()[:4] == [1, 0, -1, 1]


def test_a_measurement_that_is_stored_as_categories_is_asked_about(tmp_path):
    ages = pd.Categorical(CLEAN["age"].astype(str))
    CLEAN.assign(age=ages).to_stata(tmp_path / "a.dta", version=118)
    for path in (tmp_path / "a.dta", FILES / "factor.rds"):
        with pytest.raises(ValueError, match="'age' is stored as categories.*numeric="):
            ht.read_trial(path, **ROLES)
        assert_same(path, numeric=["age"])
        assert ht.read_table(path, categorical=["age"])["age"].dtype == "category"


def test_a_code_that_shares_its_label_is_asked_about(tmp_path):
    coded = CLEAN.assign(status=CLEAN["status"] * (1 + CLEAN["id"] % 2))
    labels = {"status": {0: "Censored", 1: "Dead", 2: "Dead"}}
    pyreadstat.write_sav(coded, str(tmp_path / "a.sav"), variable_value_labels=labels)
    with pytest.raises(ValueError, match="event_value=1 shares its label.*numeric="):
        ht.read_trial(tmp_path / "a.sav", event_value=1, **ROLES)
    assert_same(tmp_path / "a.sav", event_value="dead")


def test_codes_that_only_a_last_zero_tells_apart_stay_text(save):
    codes = [f"101.{k}" for k in range(1, 81)]
    assert ht.read_table(save(as_csv(CLEAN.assign(Nummer=codes))))["Nummer"].tolist() == codes


def test_a_formatted_cell_far_below_the_table(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "trial.xlsx", Data=ROWS))
    book["Data"]["BZ1048576"].number_format = "0.00"
    book.save(tmp_path / "trial.xlsx")
    assert_same(tmp_path / "trial.xlsx")


def test_a_quoted_cell_may_hold_line_breaks_and_commas(save):
    note = "tired, pale, thin, cold, weak, slow, sore, sad, low, ill\nbetter later"
    assert (
        assert_same(save(as_csv(CLEAN.assign(note=note)))).data["note"].str.endswith("later").all()
    )


@pytest.mark.parametrize("unit", ["td", "tw", "tm", "tq", "th", "tc"])
def test_statas_dates_are_dates(tmp_path, unit):
    frame = CLEAN.assign(entry=pd.Timestamp("2020-01-01").as_unit("ns"))
    frame.to_stata(tmp_path / "a.dta", convert_dates={"entry": unit}, version=118)
    assert ht.read_table(tmp_path / "a.dta")["entry"][0] == pd.Timestamp("2020-01-01")


def test_a_declared_code_in_single_precision(tmp_path):
    frame = CLEAN.assign(bmi=CLEAN["bmi"].mask(CLEAN.index < 4, 99.9).astype("float32"))
    frame.to_stata(tmp_path / "a.dta", version=118)
    assert ht.read_table(tmp_path / "a.dta", missing={"bmi": [99.9]})["bmi"].isna().sum() == 4


def test_a_value_that_is_both_label_and_code_is_asked_about(tmp_path):
    path, coded = tmp_path / "a.dta", CLEAN.assign(arm=1 + EXPECTED.treated)
    pyreadstat.write_dta(coded, str(path), variable_value_labels={"arm": {1: "0", 2: "1"}})
    with pytest.raises(ValueError, match="treated=1 could be a label or a code.*numeric="):
        ht.read_trial(path, **ROLES | {"treated": 1})
    assert_same(path, treated=2, numeric=["arm"])


@pytest.mark.parametrize(
    ("column", "labels", "argument"),
    [
        ("status", {0: "Died", 1: "Censored"}, "event_value"),
        ("status", {0: "Event", 1: "No event"}, "event_value"),
        ("arm", {0: "Drug", 1: "Placebo"}, "treated"),
        ("arm", {0: "Drug", 1: "Control group"}, "treated"),
        ("arm", {0: "Drug", 1: "Usual care"}, "treated"),
    ],
)
def test_code_1_is_not_taken_when_its_label_says_the_opposite(tmp_path, column, labels, argument):
    path, coded = tmp_path / "a.sav", CLEAN.assign(arm=1 * EXPECTED.treated)
    coded[column] = 1 - coded[column]
    pyreadstat.write_sav(coded, str(path), variable_value_labels={column: labels})
    with pytest.raises(ValueError, match=f"{argument}="):
        ht.read_trial(path, **ROLES | {"treated": None})
    assert_same(path, **{"treated": None, argument: 0})


def test_labels_that_differ_in_case_are_asked_about(save):
    path = save(as_csv(CLEAN.assign(site=np.resize(["AA", "Aa", "aa", "unknown"], 80))))
    for options in ({}, {"categorical": ["site"]}):
        with pytest.raises(ValueError, match="'site' has labels that differ only.*case="):
            ht.read_trial(path, **ROLES | options)
    counts = [
        ht.read_trial(path, case={"site": k}, **ROLES).data["site"].nunique()
        for k in ("keep", "merge")
    ]
    assert counts == [4, 2]


@pytest.mark.parametrize("form", ["{:04}", "1.{}", "{}e1", "9{:018}", "{0},{0:03}", "P {}"])
@pytest.mark.parametrize(
    "name", ["id", "Patient no", "Participant", "randno", "MRN", "PatientenNr"]
)
def test_identifiers_come_out_as_they_went_in(save, tmp_path, form, name):
    ids = [form.format(k) for k in range(1, 81)]
    trial = ht.read_trial(
        save(as_csv(CLEAN.assign(id=ids).rename(columns={"id": name}))), missing=[7], **ROLES
    )
    path = ht.export_benefit(
        tmp_path / "out.csv", pd.Series(0.1, trial.index), trial, identifier=name
    )
    assert pd.read_csv(path, dtype=str)[name].tolist() == ids


def test_every_kind_of_outcome_can_be_read(save):
    path = save(
        as_csv(
            CLEAN.assign(
                status=CLEAN["status"].map({0: "Alive", 1: "Cancer"}).mask(CLEAN.index < 5, "Other")
            )
        )
    )
    trial = ht.read_trial(path, **ROLES | {"event_value": ["cancer"], "competing": "other"})
    assert trial.competing.sum() == 5 and trial.outcome.causes == 2
    trial = ht.read_trial(path, treatment="arm", treated="Lev+5FU", outcome="BMI", better="lower")
    np.testing.assert_array_equal(trial.measured, CLEAN["bmi"])


def test_limits(save, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="5,000,000 rows"):
        ht.read_table(save("a,b\n" + "1,0\n" * 5_000_001))
    monkeypatch.setattr(formats, "MOST_FILE_CELLS", 100)
    pyreadstat.write_sav(CLEAN, str(tmp_path / "a.sav"))
    pyreadstat.write_xport(CLEAN, str(tmp_path / "a.xpt"))
    paths = [save(CSV), workbook(tmp_path / "a.xlsx", Data=ROWS), FILES / "trial.rds"]
    for path in [*paths, tmp_path / "a.sav", tmp_path / "a.xpt"]:
        with pytest.raises(ValueError, match="100 cells"):
            ht.read_table(path)


@pytest.mark.parametrize("decimal", [None, ".", ","])
@pytest.mark.parametrize("commas", [True, False])
def test_the_quick_way_through_a_plain_column_agrees_with_the_careful_one(decimal, commas):
    cells = ["", "NA", ".", "7", "-12", "1.5", "1,5", "1.234", "1,234", "0.123", "2.5e-3", "1\n2"]

    def read(texts):
        try:
            return read_numbers(pd.Series(texts, dtype=object), decimal, commas).map(str).tolist()
        except ValueError:
            return "refused"

    for texts in np.random.default_rng(0).choice(cells, (100, 3)).tolist():
        assert read(texts) == read([f" {text}" for text in texts]), texts
