"""What we use of rclpy beyond its documented interface. package.xml bounds its version."""

from ros_rig import new_namespace

# isort: split
from lifecycle_msgs.msg import Transition
from rclpy.lifecycle import LifecycleNode
from rclpy.parameter import Parameter
from std_msgs.msg import String

from headpose_ros.node.inputs.subscription import OnlyWhile


def test_a_message_can_be_taken_without_the_executor(rig):
    topic, called = f"{new_namespace()}/words", []
    group = OnlyWhile(lambda: False)
    subscription = rig.ros.create_subscription(
        String, topic, called.append, 1, callback_group=group
    )
    rig.callback(rig.ros.destroy_subscription, subscription)
    publisher, taken = rig.publisher(String, topic), []

    def take():
        publisher.publish(String(data="hello"))
        with subscription.handle:
            taken.append(subscription.handle.take_message(subscription.msg_type, subscription.raw))
        return taken[-1]

    rig.wait(take)
    assert taken[-1][0].data == "hello" and not called


def test_a_lifecycle_nodes_handler_state_machine_and_undeclared_overrides(rig):
    given = [Parameter("undeclared", value=3)]
    node = LifecycleNode("pinned", context=rig.ros.context, parameter_overrides=given)
    rig.callback(node.destroy_node)
    assert node._parameter_overrides["undeclared"].value == 3
    assert callable(node._LifecycleNodeMixin__on_change_state)
    assert node._state_machine.current_state[1] == "unconfigured"
    available = {number for number, *_ in node._state_machine.available_transitions}
    assert Transition.TRANSITION_CONFIGURE in available
    assert Transition.TRANSITION_ACTIVATE not in available
