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

    # Seconds for which a person who is no longer seen is remembered, and keeps their id. Takes a
    # number from 0 to 3600.
    memory: 5.0

    # Metres per unit of 16-bit depth. Takes a number from 1e-06 to 0.1.
    depth_scale: 0.001

    # Metres per unit of floating-point depth: 0.001 where a driver gives millimetres. Takes a
    # number from 1e-06 to 10.
    float_depth_scale: 1.0

    # The images show left and right swapped, as libfreenect2's do. Poses are then given as they are
    # in the world.
    mirrored: false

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

    # Use the colour or infrared image, whenever there is one, to tell which way a face points.
    color: true

    # Also find and follow a face that has no depth, in the colour or infrared image alone.
    fallback: false

    # YuNet's ONNX file, for fallback. Empty takes the one that headpose setup installed, or else
    # fetches it from the Hugging Face hub, once.
    fallback_model: ""

    # A folder of fine-tuned models. Empty takes the shipped ones.
    model_folder: ""

    # A TF frame whose z is up, to track and publish in when the camera moves or is tilted. Empty
    # uses the image's frame.
    fixed_frame: ""

    # The depth's calibration, as fx,fy,cx,cy in pixels or as a file. It overrules camera_info,
    # which is then not needed.
    intrinsics: ""

    # Whether the depth is already free of lens distortion, so that camera_info's P describes it and
    # not K. With auto it is if its topic's name has the word rect. Takes one of auto, true, false.
    rectified: "auto"

    # The axes of the depth's frame_id: optical (z forward), or x_forward as in Gazebo and Webots.
    # With auto they are optical, and a frame that TF shows not to be is refused. With by_name they
    # are x_forward unless the frame's name has the word optical. Takes one of auto, optical,
    # x_forward, by_name.
    frame_axes: "auto"

    # Seconds that an image may wait for its transform to fixed_frame. Takes a number from 0 to 2.
    transform_timeout: 0.2

    # With any but raw, the node subscribes to that sub-topic of depth/image. Takes one of raw,
    # compressedDepth, zstd.
    image_transport: "raw"

    # Reliability of the subscriptions. With auto they match the publisher's. Takes one of auto,
    # reliable, best_effort.
    reliability: "auto"

    # Images stamped more than this many seconds ago are refused. 0 takes any, since a camera's
    # clock need not be the node's. Takes a number from 0 to 60.
    max_age: 0.0

    # What people may face, besides camera. Each is described under its own name, as a zone such as
    # road: {yaw: [-0.35, 0.35], pitch: [-0.3, 0.4]} or as a thing such as screen: {frame:
    # base_link, position: [0.6, 0.0, 1.1], radius: 0.2}.
    # targets: []

    # A face that points within this many radians of the camera faces it. Takes a number from 0.01
    # to 1.5.
    camera_angle: 0.35

    # Seconds for which a person must face none of the targets before the event away. Takes a number
    # from 0 to 3600.
    away_time: 2.0

    # Keeps the TF frames and ids of two nodes apart: left gives left/head. Empty takes the node's
    # namespace.
    frame_prefix: ""

    # Also publish a TF frame of this name whose z is up, at the camera or at fixed_frame, for RViz
    # to be fixed to. Empty publishes none.
    view_frame: ""

    # Also publish REP-155's face and gaze frames and /humans/faces/tracked. Needs hri_msgs.
    ros4hri: false

    # Also publish the primary head's torso, as a TF frame and a box among the markers.
    torso: false

    # Also send each centred pose to opentrack at this host:port, such as 127.0.0.1:4242. Empty
    # sends nothing.
    opentrack.address: ""

    # Also save the poses to this CSV file, frame by frame. An earlier file of that name is renamed,
    # as poses.csv to poses.1.csv. Empty saves nothing.
    pose_file: ""

    # Configure and activate at start, with no lifecycle manager.
    autostart: true
