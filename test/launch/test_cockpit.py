import pytest
from ros_rig import Remote, new_namespace
from stage import actor, person, shot

from headpose_ros.evaluation.cockpit.centring import MOUNT, NATIVE_CAMERA
from headpose_ros.evaluation.cockpit.fallback import fallback_settings
from headpose_ros.recordings.frame import Frame

COCKPIT = ("headpose", "cockpit.launch.py")


def test_it_sends_the_seats_occupant_from_native_depth_at_90_hz(rig, launch, udp, seen_by):
    node = Remote(rig, "", launch(*COCKPIT, f"opentrack.address:={udp.address}"))
    given = seen_by()["arguments"]
    assert given["depth_module.depth_profile"] == "848x480x90"
    assert given["align_depth.enable"] == given["enable_color"] == "false"
    assert "enable_infra1" not in given

    passenger = actor(at=(0.2, 0.35, -0.05), who=person(1))
    depth, (driver, _) = shot(actor(), passenger, camera=NATIVE_CAMERA, viewpoint=MOUNT)
    frame = Frame(depth, 0, NATIVE_CAMERA)
    camera = node.camera(frame, prefix="/camera/camera", topic="depth/image_rect_raw")
    camera.stream(udp.received)
    assert udp.received()[0] == pytest.approx([0] * 6, abs=1.5)
    assert len(camera.answer().poses) == 1
    assert camera.pose().position == pytest.approx(driver.position, abs=0.02)


def test_its_defaults_yield_to_the_file_and_the_file_to_arguments(rig, launch, tmp_path):
    def values(*arguments):
        namespace = new_namespace()
        unstarted = ("camera:=none", "autostart:=false", f"namespace:={namespace}")
        node = Remote(rig, namespace, launch(*COCKPIT, *unstarted, *arguments))
        return node.get("opentrack.address"), node.get("seat_radius")

    file = tmp_path / "seat.yaml"
    file.write_text("headpose: {ros__parameters: {seat_radius: 0.3, opentrack: {address: 'pc:1'}}}")
    assert values() == ("127.0.0.1:4242", 0.2)
    assert values(f"params_file:={file}", "seat_radius:=0") == ("pc:1", 0)


@pytest.mark.parametrize(
    ("file", "topic", "switch"),
    [
        ("cockpit", "infra1/image_rect_raw", "enable_infra1"),
        ("bringup", "color/image_raw", "enable_color"),
    ],
)
def test_the_fallback_gets_the_image_that_matches_the_depth(
    rig, launch, data, udp, seen_by, file, topic, switch
):
    arguments = ["fallback:=true", f"fallback_model:={fallback_settings(data).fallback_model}"]
    launch("headpose", f"{file}.launch.py", *arguments, f"opentrack.address:={udp.address}")
    given = seen_by()["arguments"]
    assert given[switch] == "true"
    assert given.get("depth_module.infra_profile") == ("848x480x90" if file == "cockpit" else None)
    rig.wait(lambda: rig.ros.count_subscribers(f"/camera/camera/{topic}"))


def test_colour_goes_with_native_depth_when_it_is_asked_for(rig, launch, udp, seen_by):
    launch(*COCKPIT, "color:=true", f"opentrack.address:={udp.address}")
    given = seen_by()["arguments"]
    assert (given["enable_color"], given["rgb_camera.color_profile"]) == ("true", "640x480x30")
    assert given["align_depth.enable"] == given["enable_sync"] == "false"  # depth stays at 90 Hz
    rig.wait(lambda: rig.ros.count_subscribers("/camera/camera/color/camera_info"))
