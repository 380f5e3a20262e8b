# For zed_wrapper, with camera:=zed: depth and colour at 30 Hz, at half the camera's size.
/**:
  ros__parameters:
    general:
      grab_frame_rate: 30
      pub_frame_rate: 30.0
      pub_resolution: CUSTOM
      pub_downscale_factor: 2.0  # at full size, a frame's two images overflow DDS's shared memory
