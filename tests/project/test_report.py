"""What a report tells of the study: its purpose, its rows, its subgroups, and TRIPOD+AI."""

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from tables import patients, write

import neurowire as nw
from neurowire.evaluation.subgroups import band_edges
from neurowire.project.outputs import reporting


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    table = patients(400)
    table["ward"] = np.where(np.arange(400) % 33 == 5, "Annexe", table["ward"])
    table["ill"] = np.where(np.arange(400) < 7, "", table["ill"])
    path = write(tmp_path_factory.mktemp("report") / "a.csv", table)
    path.write_text("Ward audit\n" + path.read_text("utf-8"), "utf-8")
    project = nw.Project.from_data(path, "ill")
    project.train(3)
    project.state_purpose(use="To pick <b>people</b>\nfor a check-up.")
    report = reporting.gather(project, project.evaluator.on_test_rows(), include_rows=False)
    return project, table, report


def section(report, start):
    return next(one for one in report.sections if one.title.startswith(start))


def test_every_row_of_the_file_is_accounted_for(study):
    project, table, report = study
    inclusion, parts, _ = section(report, "Data").listings
    assert [count for _, count in inclusion.rows] == ["1", "400", "7", "393"]
    for (_, count, cases), rows in zip(parts.rows, project.data.split.parts.values(), strict=True):
        assert int(count) == len(rows)
        assert int(cases.split()[0]) == np.count_nonzero(table["ill"][rows] == "yes")


def test_a_number_is_scored_in_bands_that_hold_each_test_row_once(study):
    project, table, _ = study
    rows = project.data.split.test
    risks = project.model.predict(project.data.x[rows])["ill"][:, 1]
    bands = project.evaluate(by="age")["targets"]["ill"]["subgroups"]
    edges = [0, *(int(band["name"].split()[0]) for band in bands[1:]), 200]
    assert len(bands) >= 3
    for band, low, high in zip(bands, edges, edges[1:], strict=False):
        inside = (table["age"][rows] >= low) & (table["age"][rows] < high)
        assert band["rows"] == inside.sum()
        assert band["auc"] == pytest.approx(metrics.roc_auc_score(table["ill"][rows][inside] == "yes", risks[inside]))


@given(st.lists(st.floats(-1e9, 1e9, allow_subnormal=False, width=32), min_size=1, max_size=80))
def test_the_lowest_and_highest_bands_hold_at_least_five_values(values):
    values = np.array(values)
    edges = band_edges(values)
    assert (np.diff(edges) > 0).all()
    assert all(min((values < edge).sum(), (values >= edge).sum()) >= 5 for edge in edges)


def test_a_subgroup_that_is_left_out_is_counted_and_not_named(study):
    project, table, report = study
    tested = np.count_nonzero(table["ward"][project.data.split.test] == "Annexe")
    groups = section(report, "Subgroups")
    assert 0 < tested < 5
    assert [listing.title for listing in groups.listings] == ["By age", "By ward", "By glucose"]
    assert "Annexe" not in repr(groups)
    assert re.search(rf'By "ward".* 1 subgroup of fewer than 5 subjects, with {tested} test row', groups.points[0])


def test_the_checklist_covers_all_27_items_and_asks_for_what_has_not_been_stated(study):
    *_, report = study
    [listing] = section(report, "TRIPOD").listings
    assert [int(item) for row in listing.rows for item in row[0].split(",")] == list(range(1, 28))
    to_add = {row[1]: row[3] for row in listing.rows}
    assert to_add["Outcome"].startswith("The outcome.")
    assert not to_add["Background and objectives"].startswith("The purpose.")
    assert "To pick &lt;b&gt;people&lt;/b&gt;" in report.html()


def test_the_purpose_is_kept_with_the_project(run, tmp_path):
    write(tmp_path / "a.csv", patients())
    run("new a.nwire --data a.csv --target ill")
    run("purpose a.nwire --use Triage --outcome Sepsis")
    run("purpose a.nwire --population Adults")
    stated = json.loads(run("purpose a.nwire --json").out)
    assert stated == {"use": "Triage", "population": "Adults", "outcome": "Sepsis"}
    assert "at most 5,000" in run(f"purpose a.nwire --use {'x' * 5001}", 2).err


def test_a_count_has_a_whole_usual_range_and_its_subgroups_in_order(tmp_path):
    random = np.random.default_rng(0)
    table = {"illnesses": random.binomial(8, 0.4, 400), "cost": random.normal(50, 9, 400).round(2)}
    project = nw.Project.from_data(write(tmp_path / "a.csv", table), "cost")
    (illnesses,) = project.model.preparation.features
    assert (illnesses.low % 1, illnesses.high % 1) == (0, 0)
    groups = project.evaluate(by="illnesses")["targets"]["cost"]["subgroups"]
    counts = [int(group["name"]) for group in groups]
    assert counts == sorted(counts)
