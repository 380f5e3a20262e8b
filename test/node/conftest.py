import pytest

from headpose_ros.settings import DECLARATIONS


@pytest.fixture(scope="session")
def shared_node(ros, tmp_path_factory):
    from ros_rig import Rig

    with Rig(ros, tmp_path_factory.mktemp("node")) as rig:
        yield rig.start_node()


@pytest.fixture
def node(shared_node, rig):
    """An active node with default settings and no tracks. Tests share its process."""
    from ros_rig import Remote

    node = Remote(rig, shared_node.namespace, shared_node.process)
    assert node.change("deactivate", "activate")
    rig.wait(lambda: rig.ros.count_publishers(f"{node.name}/poses"))
    start = len(node.process.log())
    node.log = lambda: node.process.log()[start:]
    yield node
    print(node.log())
    assert "unexpected error" not in node.log()
    for name in node.changed_settings:
        default = DECLARATIONS[name].default
        assert node.set(name, list(default) if default == () else default).successful
