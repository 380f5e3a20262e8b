import pytest

from headpose_ros.settings import DECLARATIONS


@pytest.fixture(scope="session")
def shared_node(ros, tmp_path_factory):
    from ros_rig import Rig

    with Rig(ros, tmp_path_factory.mktemp("node")) as rig:
        started = [rig.start_node()]

        def living():
            if started[-1].process.poll() is not None:  # or one death would fail every later test
                started.append(rig.start_node())
            return started[-1]

        yield living


@pytest.fixture
def node(shared_node, rig):
    """An active node with default settings and no tracks. Tests share its process."""
    from ros_rig import Remote

    shared = shared_node()
    node = Remote(rig, shared.namespace, shared.process)
    assert node.change("deactivate", "activate")
    rig.wait(lambda: rig.ros.count_publishers(f"{node.name}/poses"))
    start = len(node.process.log())
    node.log = lambda: node.process.log()[start:]
    yield node
    print(node.log())
    assert node.process.poll() is None, f"the node ended with status {node.process.returncode}"
    assert "unexpected error" not in node.log()
    for name in node.changed_settings:
        default = DECLARATIONS[name].default
        assert node.set(name, list(default) if default == () else default).successful
