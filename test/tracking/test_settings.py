import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from headpose_ros import Settings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("method", "fused"),
        ("max_heads", 0),
        ("max_heads", 2.0),
        ("max_heads", True),
        ("depth_scale", float("nan")),
        ("depth_scale", "0.001"),
        ("autostart", 1),
        ("fixed_frame", None),
        ("watch_box", "123456"),
        ("watch_box", (0, 0, 0, 1, 1)),
        ("watch_box", (0, 0, 2, 1, 1, 1)),
        ("watch_box", (0, 0, 0, 1, 1, float("inf"))),
        ("centre", (0, 0, 0.7, 0, 0, 0)),
        ("centre", (0, 0, 0.7, 0, 0, 0, 0)),
        *(("opentrack.address", text) for text in ("pc", "4242", "pc:0", "pc:70000", "udp://pc:1")),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        Settings().changed({name: value})


def test_values_are_taken_as_python_users_pass_them():
    given = Settings(
        watch_box=np.arange(6), max_heads=np.int64(2), max_age=1, model_folder=Path("m")
    )
    assert given == Settings(
        watch_box=(0.0, 1, 2, 3, 4, 5), max_heads=2, max_age=1.0, model_folder="m"
    )
    assert type(given.max_age) is float and type(given.max_heads) is int


def test_a_choice_may_be_in_any_case():
    assert Settings(method="PnP", image_transport="compresseddepth") == Settings(
        method="pnp", image_transport="compressedDepth"
    )


def test_a_misspelt_name_gets_a_hint():
    with pytest.raises(ValueError, match="'max_head'; did you mean max_heads"):
        Settings().changed({"max_head": 2})


def test_the_parameter_file_and_the_docs_are_true_to_the_declarations():
    subprocess.run([sys.executable, ROOT / "scripts/write-parameter-docs", "--check"], check=True)
