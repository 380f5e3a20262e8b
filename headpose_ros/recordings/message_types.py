"""The message types that recordings use.

They are the same in every distribution, so a bag need not carry their definitions.
"""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TF_MESSAGE = "tf2_msgs/msg/TFMessage"
OLD_TF_MESSAGE = "tf/msg/tfMessage"


@cache
def typestore(ros1: bool = False) -> Typestore:
    if not ros1:
        return get_typestore(Stores.ROS2_HUMBLE)
    store = get_typestore(Stores.ROS1_NOETIC)
    for name in (TF_MESSAGE, OLD_TF_MESSAGE):
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return store
