# Every parameter, at its default. Copy this, and pass it as params_file:=...
/**/headpose:
  ros__parameters:
    # How the pose is found in the depth. Leave it at fusion, which combines the other three. Those
    # are there for comparison. Takes one of fusion, regression, pnp, icp.
    method: "fusion"

    # The edge of the image that points up, for a camera that is mounted on its side or upside down.
    # With fixed_frame, up comes from TF instead. Takes one of top, bottom, left, right.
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

    # Set this if the images show left and right swapped, as libfreenect2's do. Poses are then given
    # as they are in the world.
    mirrored: false

    # Only heads in this box are tracked: xmin, ymin, zmin, xmax, ymax, zmax in metres, in
    # fixed_frame if that is set, else in the image's frame. Empty watches everywhere.
    # watch_box: []

    # If above 0, only one head is reported: the one that is found within this many metres of the
    # seat. 0 reports every head. Takes a number from 0 to 1.
    seat_radius: 0.0

    # Metres from the camera, along its axis, to the face in the seat. With centre set, the seat is
    # there instead. Takes a number from 0.2 to 3.
    seat_distance: 0.7

    # The head pose that counts as straight ahead, as ~/recenter gives it: x, y, z, qx, qy, qz, qw,
    # in fixed_frame if that is set, else in the image's frame. If it is empty, angles count from
    # facing the camera.
    # centre: []

    # Use the colour or infrared image, whenever there is one, to tell which way a face points.
    color: true

    # Also find and follow a face that has no depth, in the colour or infrared image alone.
    fallback: false

    # The ONNX file of the face detector YuNet, for fallback. Empty takes the one that headpose
    # setup installed, or else fetches it once from the Hugging Face hub.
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
    # not K. With auto, it is taken to be so if its topic's name has the word rect. Takes one of
    # auto, true, false.
    rectified: "auto"

    # The axes of the depth's frame_id: optical (z forward), or x_forward as in Gazebo and Webots.
    # With auto they are optical, and a frame that TF shows not to be is refused. With by_name they
    # are x_forward unless the frame's name has the word optical. Takes one of auto, optical,
    # x_forward, by_name.
    frame_axes: "auto"

    # Seconds that an image may wait for its transform to fixed_frame. Takes a number from 0 to 2.
    transform_timeout: 0.2

    # How the depth is compressed. With any but raw, the node subscribes to the sub-topic of
    # depth/image that has this name. Takes one of raw, compressedDepth, zstd.
    image_transport: "raw"

    # The QoS reliability of the subscriptions. With auto it matches the publisher's. Takes one of
    # auto, reliable, best_effort.
    reliability: "auto"

    # Images stamped more than this many seconds ago are refused. 0 takes any, since a camera's
    # clock need not be the node's. Takes a number from 0 to 60.
    max_age: 0.0

    # What people may face, besides camera. Each is described under its own name, as a zone such as
    # road: {yaw: [-0.35, 0.35], pitch: [-0.3, 0.4]} or as a thing such as screen: {frame:
    # base_link, position: [0.6, 0.0, 1.1], radius: 0.2}.
    # targets: []

    # A person faces the target camera when their face points within this many radians of it. Takes
    # a number from 0.01 to 1.5.
    camera_angle: 0.35

    # The event away is sent once a person has faced none of the targets for this many seconds.
    # Takes a number from 0 to 3600.
    away_time: 2.0

    # A prefix that keeps the TF frames and ids of two nodes apart: left gives left/head. Empty
    # takes the node's namespace, and / gives no prefix.
    frame_prefix: ""

    # Also publish a TF frame of this name whose z is up, at the camera or at fixed_frame, for RViz
    # to be fixed to. Empty publishes none.
    view_frame: ""

    # Also publish the faces as ROS4HRI (REP-155) defines them, under /humans/faces and in TF. This
    # needs hri_msgs.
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
