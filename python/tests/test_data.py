import gc
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl
import pytest

import metamdp as mm


def test_a_frame_gives_the_trials_of_its_file(study: pd.DataFrame, tmp_path: Path) -> None:
    frame = study.assign(note=study["subject"].map(lambda name: f'"{name}", é\nand more'), width=0.1)
    frame = frame.astype({"phase": "category", "choice": "Int64", "width": "float32"})
    frame.loc[(frame["subject"] == "a") & (frame["trial"] == 1), "choice"] = pd.NA
    frame = frame.set_index(["subject", "trial"])
    frame.to_csv(tmp_path / "study.csv")
    clean = []
    for source in (tmp_path / "study.csv", frame, pl.read_csv(tmp_path / "study.csv")):
        with pytest.warns(mm.MetamdpWarning, match="missing choice") as warned:
            trials = mm.read(source)
        assert warned[0].filename == __file__
        clean.append(trials.to_frame())
    assert len(clean[0].groupby(["subject", "trial"])) == 143
    assert {"phase", "note", "width"} <= set(clean[0])
    pd.testing.assert_frame_equal(clean[0], clean[1])
    pd.testing.assert_frame_equal(clean[0], clean[2])


def test_keywords_are_the_data_flags(study: pd.DataFrame, tmp_path: Path, command: Callable[..., Any]) -> None:
    choices = study.drop(columns=["item", "duration_ms"]).drop_duplicates()
    choices = choices.rename(columns={"value_1": "left", "value_2": "right"}).assign(choice=lambda f: 2 * f.choice - 3)
    looks = study[["subject", "trial", "item", "duration_ms"]]
    choices.to_csv(tmp_path / "frame.csv", index=False)
    looks.to_csv(tmp_path / "looks.csv", index=False)
    flags = [
        "--rating-columns=left,right",
        "--choice-codes=-1,1",
        "--item-codes=1,2",
        "--keep=phase=late",
        "--as=totals",
    ]
    expected = command("data", tmp_path / "frame.csv", "--fixations", tmp_path / "looks.csv", *flags)["datasets"][0]
    codes = {"rating_columns": ["left", "right"], "choice_codes": (-1, 1), "item_codes": range(1, 3)}
    trials = mm.read(choices, fixations=looks, keep="phase=late", as_="totals", **codes)
    assert trials["datasets"][0] == {**expected, "files": ["frame", "fixations"]}
    assert trials.datasets["trials"].item() == 72


@pytest.mark.parametrize("note", ["", "two\nlines"])
def test_an_error_names_the_row_and_column(study: pd.DataFrame, note: str) -> None:
    frame = study.astype({"duration_ms": object}).assign(note=note)
    frame.iloc[7, frame.columns.get_loc("duration_ms")] = "long"
    with pytest.raises(mm.InputError, match=r"^frame, row 7, column duration_ms"):
        mm.read(frame)


def test_a_doubt_is_refused_until_it_is_accepted(study: pd.DataFrame) -> None:
    swapped = study.assign(choice=3 - study["choice"])
    with pytest.warns(mm.MetamdpWarning):
        doubts = mm.data(swapped)["datasets"][0]["doubts"]
    with pytest.raises(mm.InputError, match="`accept`"):
        mm.read(swapped)
    assert mm.read(swapped, accept=doubts).datasets["trials"].item() == 144


def test_numbers_keep_every_digit(study: pd.DataFrame) -> None:
    frame = study.assign(duration_ms=study["duration_ms"] / 0.97)
    assert mm.read(frame).to_frame()["duration_ms"].tolist() == frame["duration_ms"].tolist()


def test_labels_stay_text(study: pd.DataFrame) -> None:
    labels = dict(zip("abcdef", ["01", "02", "03", "04", "05", "006"], strict=True))
    assert set(mm.read(study.replace({"subject": labels})).to_frame()["subject"]) == set(labels.values())


def test_trials_pickle_and_leave_no_copy_behind(study: pd.DataFrame) -> None:
    trials = mm.read({"snacks": study})
    copy, folder = pickle.loads(pickle.dumps(trials)), trials._sources[0].path.parents[1]
    assert folder.stat().st_mode & 0o077 == 0
    del trials
    gc.collect()
    assert not folder.exists()
    assert copy.datasets["name"].item() == "snacks"
    pd.testing.assert_frame_equal(copy.to_frame(), study)


def test_a_file_that_changed_is_not_taken_for_the_trials(study: pd.DataFrame, tmp_path: Path) -> None:
    study.to_csv(tmp_path / "study.csv", index=False)
    trials = mm.read(tmp_path / "study.csv")
    study.head(50).to_csv(tmp_path / "study.csv", index=False)
    with pytest.raises(mm.InputError, match="has changed"):
        trials.to_frame()
