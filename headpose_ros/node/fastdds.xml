<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's own shared-memory segment, 512 kB, is smaller than one depth image. This one holds
     several, and three processes still fit a container's 64 MB of /dev/shm.
     No UDP transport is named here: one would undo ROS_LOCALHOST_ONLY, while the built-in one
     obeys it and otherwise reaches other hosts. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>images</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="headpose" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>images</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
