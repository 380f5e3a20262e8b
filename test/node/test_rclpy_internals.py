"""What we use of rclpy beyond its documented interface. package.xml bounds its version."""

from ros_rig import new_namespace

# isort: split
from lifecycle_msgs.msg import Transition
from rclpy.lifecycle import LifecycleNode
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import String

from headpose_ros.node.executor import OneThreadExecutor
from headpose_ros.node.inputs.subscription import OnlyWhile, subscribe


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


def test_our_executor_takes_one_turn_for_each_callback_and_still_runs_tasks(rig):
    node, executor = (
        Node("turns", context=rig.ros.context),
        OneThreadExecutor(context=rig.ros.context),
    )
    rig.callback(node.destroy_node)
    rig.callback(executor.shutdown)
    turns, tasks = [], []
    node.create_timer(0.02, lambda: executor.create_task(tasks.append, len(turns)))
    # Each turn asks once whether this one, which never hears anything, may be waited for.
    counting = OnlyWhile(lambda: turns.append(1))
    subscribe(node, String, f"{new_namespace()}/words", print, 1, callback_group=counting)
    executor.add_node(node)
    while len(tasks) < 20:
        executor.spin_once()
    assert tasks[-1] < 1.5 * len(tasks)
