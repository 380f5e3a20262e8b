import pytest

from headpose_ros.formats.rig import read_rig

ARGUMENTS = ("camera", "serial_no", "watch_box")
RIG = """
- name: door
  serial_no: 012345678901
  position: [0, 0.5, 1.5]
  rpy: [0, 0.1, -0.5]
- name: desk
  camera: none
  watch_box: [0, 0, 0, 1, 1, 2]
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "rig.yaml").write_text(text, encoding)
    return read_rig(tmp_path / "rig.yaml", ARGUMENTS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_serial_number_keeps_its_zero_and_a_list_becomes_an_argument(tmp_path, encoding):
    assert read(tmp_path, RIG, encoding) == [
        ("door", (0, 0.5, 1.5, 0, 0.1, -0.5), "", {"serial_no": "012345678901"}),
        ("desk", (), "", {"camera": "none", "watch_box": "[0, 0, 0, 1, 1, 2]"}),
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        (RIG, "", "must be a list"),
        (RIG, "- door", "needs a name"),
        ("desk", "door", "one name"),
        ("desk", "my desk", "needs a name"),
        ("serial_no", "serial", "unknown key 'serial'; did you mean serial_no"),
        ("-0.5]", "-30]", "radians"),
        ("[0, 0.5, 1.5]", "[0, 0,5, 1,5]", "three numbers"),
        ("camera: none", "camera: none\n  position: [0, 0, 1]", "needs the TF frame"),
        ("camera: none", "camera: {a: b}", "words, numbers or lists"),
        ("- name: desk", "name: desk", "line"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, right, wrong, words):
    with pytest.raises(ValueError, match=f"rig.yaml: .*{words}"):
        read(tmp_path, RIG.replace(right, wrong))
