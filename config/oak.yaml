# For depthai_ros_driver, with camera:=oak: depth and colour at 30 Hz, and no neural network.
/**:
  ros__parameters:
    camera:  # up to version 2 of the driver
      i_pipeline_type: RGBD
      i_nn_type: none
    pipeline_gen:  # from version 3
      i_pipeline_type: RGBD
      i_nn_type: none
    rgb:
      i_fps: 30.0
    left:
      i_fps: 30.0
    right:
      i_fps: 30.0
    stereo:
      i_subpixel: true  # whole pixels of disparity would flatten a face into a few steps
