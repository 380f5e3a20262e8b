from contextlib import suppress
from pathlib import Path

import pytest
from depth_encoders import damaged

from headpose_ros import Settings
from headpose_ros.formats.parameters import parse_assignment, read_parameters, read_settings

SHIPPED = Path(__file__).parents[2] / "config/headpose.yaml"
TYPED = """# 20° down
headpose:
  ros__parameters:
    use_sim_time: True
    depth_scale: 1e-4
    watch_box: [-1, -0.5, 0, 1, .5, 2]
    frame_prefix: 2
    fixed_frame:
    ros4hri: yes
"""


@pytest.fixture
def file(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "robot.yaml").write_bytes(text.encode(encoding))
        return tmp_path / "robot.yaml"

    return save


def test_the_shipped_file_holds_the_defaults():
    assert read_settings(SHIPPED) == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_as_people_type_it(file, encoding, line_end):
    box = (-1, -0.5, 0, 1, 0.5, 2)
    expected = Settings(depth_scale=1e-4, watch_box=box, frame_prefix="2", ros4hri=True)
    assert read_settings(file(TYPED.replace("\n", line_end), encoding)) == expected


def test_each_node_gets_its_own_sections(file):
    path = file(
        "/**: {ros__parameters: {max_heads: 1, up: left}}\n"
        "controller: {ros__parameters: {gain: 3}}\n"
        "left: {headpose: {ros__parameters: {max_heads: 2}}}\n"
        "/right/headpose: {ros__parameters: {max_heads: 3}}\n"
    )
    for namespace, heads in {"": 1, "left": 2, "/right": 3}.items():
        assert read_parameters(path, namespace) == {"max_heads": heads, "up": "left"}
    with pytest.raises(ValueError, match="several nodes"):
        read_settings(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nothing under"),
        ("max_heads: 2", "max_heads is not under"),
        ("headpose:\n  ros_parameters:\n    up: left", "ros__parameters"),
        ("head_pose: {ros__parameters: {up: left}}", "only for /head_pose"),
        ("headpose:\n  ros__parameters:\n    up:left", "`name: value`"),
        ("headpose: {ros__parameters: {metod: icp}}", "did you mean method"),
        ("headpose:\n  ros__parameters:\n    depth_scale: 0,001", "depth_scale must be"),
        ("headpose:\n\tros__parameters:", "line 2"),
        pytest.param("#" * 2**21, "too large", id="2 MB"),
    ],
)
def test_a_mistake_is_named(file, text, cause):
    with pytest.raises(ValueError, match=f"robot.yaml.*{cause}"):
        read_settings(file(text))


def test_damage_gives_settings_or_a_value_error(tmp_path):
    read = 0
    for data in damaged(TYPED.encode(), seed=0, count=300):
        (tmp_path / "a.yaml").write_bytes(data)
        with suppress(ValueError):
            read += isinstance(read_settings(tmp_path / "a.yaml"), Settings)
    assert 0 < read < 300


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("max_heads=8", {"max_heads": 8}),
        ("depth_scale:=1e-4", {"depth_scale": 1e-4}),
        ("mirrored = True", {"mirrored": True}),
        ("rectified=True", {"rectified": "true"}),
        ("watch_box=[-1, -1, 0, 1, 1, 2.5]", {"watch_box": (-1, -1, 0, 1, 1, 2.5)}),
        ("watch_box=-1,-1,0,1,1,2.5", {"watch_box": (-1, -1, 0, 1, 1, 2.5)}),
        ("watch_box=", {}),
        ("intrinsics=615,615,320,240", {"intrinsics": "615,615,320,240"}),
    ],
)
def test_a_setting_as_it_is_typed_on_the_command_line(text, expected):
    assert Settings().changed(dict([parse_assignment(text)])) == Settings(**expected)
