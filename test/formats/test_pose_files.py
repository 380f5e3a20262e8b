import csv
import io

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from transforms3d.euler import mat2euler
from transforms3d.quaternions import quat2mat

from headpose_ros import Head
from headpose_ros.formats.pose_csv import PoseRow, PoseWriter, pose_file
from headpose_ros.formats.pose_table import read_poses
from headpose_ros.geometry.pose import Pose
from headpose_ros.tracking.angles import FACING, head_rotation

# Files that users have stored look like this, so it must always be read.
STORED = """\
stamp,frame_id,id,x,y,z,qx,qy,qz,qw,yaw,pitch,roll,confidence
1556880098.313256495,camera,1,0.100000,-0.200000,0.800000,0.500000,0.500000,-0.500000,0.500000,\
0.000000,0.000000,0.000000,0.900000
1556880098.346589828,camera,1,0.100000,-0.200000,0.800000,0.608158,0.360754,-0.360754,0.608158,\
0.500000,0.000000,0.000000,0.900000
"""
STAMPS = [1556880098313256495, 1556880098346589828]
ROTATIONS = [FACING, head_rotation(0.5, 0, 0)]
COVARIANCE = np.diag([0.002, 0.003, 0.006, 0.01, 0.02, 0.02]) ** 2


def head(rotation=FACING):
    return Head(1, np.array([0.1, -0.2, 0.8]), rotation, COVARIANCE, 0.9)


def written(rows):
    stream = io.StringIO()
    writer = PoseWriter(stream)
    for row in rows:
        writer.write(row)
    return stream.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "poses.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return read_poses(path)

    return read


def columns(*names):
    rows = csv.DictReader(io.StringIO(STORED))
    return "\n".join([",".join(names), *(",".join(row[name] for name in names) for row in rows)])


def angles_only(header, per_metre, last_yaw):
    place = ",".join(str(per_metre * metres) for metres in (0.1, -0.2, 0.8))
    first, last = (line[:20] for line in STORED.splitlines()[1:])
    return f"stamp (s),{header}\n{first},{place},0,0,0\n{last},{place},{last_yaw},0,0\n"


def test_the_stored_form_is_written_with_new_columns_after_it():
    lines = written(map(PoseRow.of, map(head, ROTATIONS), STAMPS, ["camera"] * 2)).splitlines()
    ends = ["source,position_sigma,orientation_sigma,target", *["depth,0.007000,0.030000,"] * 2]
    assert lines == list(map(",".join, zip(STORED.splitlines(), ends, strict=True)))


def test_angles_are_those_of_tf_transformations():
    """Its euler_from_quaternion is these two calls to transforms3d."""
    rotations = Rotation.from_quat(np.random.default_rng(0).normal(size=(200, 4))).as_matrix()
    text = written(PoseRow.of(head(rotation), 0, "camera") for rotation in rotations)
    for row, rotation in zip(csv.DictReader(io.StringIO(text)), rotations, strict=True):
        matrix = quat2mat([float(row[name]) for name in ("qw", "qx", "qy", "qz")])
        np.testing.assert_allclose(matrix, rotation, atol=1e-5)
        angles = [float(row[name]) for name in ("roll", "pitch", "yaw")]
        np.testing.assert_allclose(angles, mat2euler(FACING.T @ rotation, "sxyz"), atol=1e-6)


@pytest.mark.parametrize("angle", [0, 1e-4, np.pi - 1e-4, np.pi - 1e-6, np.pi])
@pytest.mark.parametrize("axis", [(0, 0, 1), (0.6, -0.8, 0), (-1 / 3, 2 / 3, -2 / 3)])
def test_no_turn_and_half_a_turn_are_written_exactly(read, axis, angle):
    rotation = Rotation.from_rotvec(np.multiply(axis, angle)).as_matrix()
    row = PoseRow(0, "world", 1, Pose(np.zeros(3), rotation), (0, 0, 0), 1)
    np.testing.assert_allclose(read(written([row])).rotations[0], rotation, atol=1e-5)


def test_a_fixed_frame_moves_the_pose_and_not_the_angles():
    camera = Pose(np.array([1, 2, 3]), Rotation.from_euler("z", 90, degrees=True).as_matrix())
    row = PoseRow.of(head(), 0, "world", camera)
    np.testing.assert_allclose(row.pose.position, [1.2, 2.1, 3.8])
    np.testing.assert_allclose(row.pose.rotation, camera.rotation @ FACING)
    np.testing.assert_allclose(row.angles, 0, atol=1e-12)


@pytest.mark.parametrize("name", ["=1+1", "@a", "-a", "'a", 'a,"b"', "kamera_ö"])
def test_a_name_stays_text(read, name):
    text = written([PoseRow.of(head(), 0, name, target=name)])
    row = next(csv.DictReader(io.StringIO(text)))
    assert row["frame_id"] == row["target"] and row["target"][0] not in "=@-+"
    assert read(text).frame_ids == {name}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (STORED, "utf-8"),
        (STORED.replace("\n", "\r\n"), "utf-8-sig"),
        (STORED.replace(",", "\t"), "utf-16"),
        ("sep=;\n" + STORED.replace(",", ";").replace(".", ","), "cp1252"),
        ("Run 3, left seat\n\n" + STORED.replace("\n", ",,\n") + ",,,\n\n", "utf-8"),
        (STORED.replace(",", " , ").replace("stamp", "# Stamp"), "utf-8"),
        (STORED.replace("0.100000", "1E-01").replace(",1,", ",1.0,"), "utf-8"),
        (STORED.replace(",", ";").replace("1556880098.", "1.556.880.098,") + "# end", "utf-8"),
        (f"{STORED}{STORED.splitlines()[0]}\n", "utf-8"),
        (STORED + "1556880099,camera,1" + ",NaN" * 5 + "," * 6, "utf-8"),
        (columns("qw", "qx", "qy", "qz", "x", "y", "z", "stamp"), "utf-8"),
        (angles_only("x,y,z,yaw_rad,pitch_rad,roll_rad", 1, 0.5), "utf-8"),
        (angles_only("x_mm,y_mm,z_mm,yaw_deg,pitch_deg,roll_deg", 1000, 28.6479), "utf-8"),
        (angles_only("X [cm],Y [cm],Z [cm],Yaw (°),Pitch °,Roll°", 100, 28.6479), "utf-8"),
        (angles_only("x (m),y/m,z,yaw (degrees),pitch in radians,roll [deg]", 1, 28.6479), "utf-8"),
    ],
    ids=lambda value: value[:20],
)
def test_files_as_people_save_them(read, text, encoding):
    table = read(text, encoding)
    assert table.stamps_ns.tolist() == STAMPS
    assert table.ids.tolist() == [1, 1]
    np.testing.assert_allclose(table.positions, [[0.1, -0.2, 0.8]] * 2)
    np.testing.assert_allclose(table.rotations, ROTATIONS, atol=1e-5)


def test_a_file_of_no_poses(read):
    assert read(written([])).rotations.shape == (0, 3, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        (STORED.replace(".313256495", "").replace(".346589828", ""), "rounded to 1 s"),
        (STORED.replace("1556880098.313256495", "1556880098313256495"), "line 2: .* in seconds"),
        (STORED.replace("0.608158", "608158"), "line 3: the quaternion has length"),
        (STORED.replace("0.800000", "nan"), "line 2: z must be a plain number, not 'nan'"),
        (STORED.replace("1556880098.313256495", "#VALUE!"), "line 2: stamp .*#VALUE"),
        (STORED.replace("0.900000", '"0.9', 1), "line 2 opens a .* never closed"),
        (STORED.replace("0.800000", "1e308"), "line 2: .* in metres"),
        pytest.param(STORED + "," * 10**6, "line 4 is over 100000 characters", id="endless"),
        (STORED[:-40], "line 3 has 10 cells"),
        (columns("stamp", "x", "y", "z", "qx"), "lacks qy, qz, qw"),
        (STORED.replace("confidence", "x"), "x twice"),
        ("stamp,x,y,z,yaw,pitch,roll\n0,0,0,1,3,0,0", "degrees or radians; .*--angle-unit"),
        ("stamp,x,y,z,yaw_rad,pitch_rad,roll_rad\n0,0,0,1,35,0,0", "line 2: .* full turn"),
        ("stamp;x_mm;y_mm;z_mm;qx;qy;qz;qw\n0;12;-40;1.002;0;0;0;1", "1.002 may have decimals or"),
        ("stamp,x,y,z,yaw_deg,pitch_deg", "lacks roll"),
        ("stamp,x_deg,y,z,qx,qy,qz,qw", "x must be in m or cm or mm"),
    ],
)
def test_what_was_lost_is_named(read, text, cause):
    with pytest.raises(ValueError, match=f"poses.csv: .*{cause}"):
        read(text)


def test_an_interrupted_output_leaves_the_old_file(tmp_path):
    path = tmp_path / "poses.csv"
    path.write_text(STORED)
    with pytest.raises(KeyboardInterrupt), pose_file(path):
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == [STORED]


def test_what_is_saved_under_the_name_meanwhile_is_not_replaced(tmp_path):
    path = tmp_path / "poses.csv"
    with pytest.raises(ValueError, match="will not be overwritten"), pose_file(path):
        path.write_text("notes")
    assert path.read_text() == "notes"
