import sys
from pathlib import Path

from ros_rig import assert_near

RELEASED = Path(__file__).parents[1] / "released"


def test_the_first_versions_parameter_file_models_and_example_work(rig, scene):
    files = ["--params-file", RELEASED / "headpose.yaml", "-p", f"model_folder:={RELEASED}/models"]
    node = rig.start_node(*files)
    namespace = ("--ros-args", "-r", f"__ns:={node.namespace}")
    example = rig.run(sys.executable, "-u", RELEASED / "integration-examples.txt", *namespace)
    camera = node.camera(scene)
    assert_near(camera.pose(), scene.truth[0])
    assert node.get("model_folder") == f"{RELEASED}/models"
    camera.stream(lambda: "rad, tilt" in example.log())
