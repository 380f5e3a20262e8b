"""The outputs that a node with given settings has."""

from contextlib import ExitStack

from rclpy.node import Node

from headpose_ros.cockpit.centring import Centring
from headpose_ros.node.health import Health
from headpose_ros.node.outputs.centring import CentredAngles
from headpose_ros.node.outputs.debug_image import DebugImage
from headpose_ros.node.outputs.events import Events
from headpose_ros.node.outputs.facings import Facings
from headpose_ros.node.outputs.group import Output, Outputs
from headpose_ros.node.outputs.heads import Heads
from headpose_ros.node.outputs.markers import Markers
from headpose_ros.node.outputs.opentrack import Opentrack
from headpose_ros.node.outputs.pose_file import PoseFile
from headpose_ros.node.outputs.poses import Poses, PrimaryPose
from headpose_ros.node.outputs.result import Result
from headpose_ros.node.outputs.ros4hri import Ros4Hri
from headpose_ros.node.outputs.tf_frames import TfFrames
from headpose_ros.node.outputs.torso import TorsoFrame
from headpose_ros.node.outputs.view_frame import ViewFrame
from headpose_ros.node.outputs.viewpoint import CameraViewpoint
from headpose_ros.settings import Settings
from headpose_ros.tracking.tracker import HeadTracker


def create_outputs(
    node: Node, settings: Settings, tracker: HeadTracker, health: Health, resources: ExitStack
) -> Outputs[Result]:
    """The most urgent first. Closing `resources` closes them."""
    centring = Centring(settings, by_itself=bool(settings.opentrack_address))
    frames, angles = TfFrames(node, resources), CentredAngles(node, centring, health, resources)
    outputs: list[Output[Result]] = [PrimaryPose(node, resources), angles]
    if settings.opentrack_address:
        outputs.append(Opentrack(node, settings.opentrack_address, centring, resources))
    facings = Facings(node, settings, lambda: centring.centre)
    outputs += [frames, Poses(node, resources), CameraViewpoint(node, resources)]
    outputs += [Heads(node, facings, resources), Events(node, facings, resources)]
    if settings.ros4hri:
        outputs.append(Ros4Hri(node, frames.topic, resources))
    markers = Markers(node, tracker, resources)
    outputs += [TorsoFrame(node, frames.topic, markers.topic), markers, DebugImage(node, resources)]
    if settings.view_frame:
        outputs.append(ViewFrame(node, resources))
    if settings.pose_file:  # last, so that no failure above it sets the earlier file aside
        outputs.append(PoseFile(node, settings, facings, health, resources))
    return Outputs(outputs)
