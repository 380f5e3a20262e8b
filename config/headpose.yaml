# Every parameter, at its default. Copy this, and pass it as params_file:=...
/**/headpose:
  ros__parameters:
    # Which route gives the pose. The others are there to be scored against fusion. Takes one of
    # fusion, regression, pnp, icp.
    method: "fusion"

    # The edge of the image that is up. With fixed_frame, up comes from TF instead. Takes one of
    # top, bottom, left, right.
    up: "top"

    # The most heads to track at once. Takes a whole number from 1 to 16.
    max_heads: 4

    # Metres per unit of 16-bit depth. Floating-point depth is always in metres. Takes a number from
    # 1e-06 to 0.1.
    depth_scale: 0.001

    # Only heads in this box are tracked: xmin, ymin, zmin, xmax, ymax, zmax in metres, in
    # fixed_frame if that is set, else in the image's frame. Empty watches everywhere.
    # watch_box: []

    # A folder of fine-tuned models. Empty takes the shipped ones.
    model_folder: ""

    # A TF frame whose z is up, to track and publish in when the camera moves or is tilted. Empty
    # uses the image's frame.
    fixed_frame: ""

    # Seconds that an image may wait for its transform to fixed_frame. Takes a number from 0 to 2.
    transform_timeout: 0.2

    # With compressedDepth the node subscribes to that sub-topic of depth/image. Takes one of raw,
    # compressedDepth.
    image_transport: "raw"

    # Reliability of the subscriptions. With auto they match the publisher's. Takes one of auto,
    # reliable, best_effort.
    reliability: "auto"

    # Images stamped more than this many seconds ago are refused. 0 takes any, since a camera's
    # clock need not be the node's. Takes a number from 0 to 60.
    max_age: 0.0

    # Keeps the TF frames and ids of two nodes apart: left gives left/head. Empty takes the node's
    # namespace.
    frame_prefix: ""

    # Also publish REP-155's face and gaze frames and /humans/faces/tracked. Needs hri_msgs.
    ros4hri: false

    # Also save the poses to this CSV file, which is written or replaced when the node is cleaned up
    # or ends. Empty saves nothing.
    pose_file: ""

    # Configure and activate at start, with no lifecycle manager.
    autostart: true
