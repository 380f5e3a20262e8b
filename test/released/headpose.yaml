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

    # Report one head only: the one that is found within this many metres of the seat. 0 reports
    # every head. Takes a number from 0 to 1.
    seat_radius: 0.0

    # Metres from the camera, along its axis, to the face in the seat. With centre set, the seat is
    # there instead. Takes a number from 0.2 to 3.
    seat_distance: 0.7

    # Straight ahead, as ~/recenter gives it: x, y, z, qx, qy, qz, qw, in fixed_frame if that is
    # set, else in the image's frame. Empty counts angles from facing the camera.
    # centre: []

    # Follow a face that has no depth in fallback/image, a colour or infrared image aligned to the
    # depth.
    fallback: false

    # YuNet's ONNX file, for fallback. Empty fetches it from the Hugging Face hub, once.
    fallback_model: ""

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

    # Also publish the primary head's torso, as a TF frame and a box among the markers.
    torso: false

    # Also send each centred pose to opentrack at this host:port, such as 127.0.0.1:4242. Empty
    # sends nothing.
    opentrack.address: ""

    # Also save the poses to this CSV file, which is written or replaced when the node is cleaned up
    # or ends. Empty saves nothing.
    pose_file: ""

    # Configure and activate at start, with no lifecycle manager.
    autostart: true
