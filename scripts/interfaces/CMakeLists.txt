# Builds the messages in msg/ as the package PACKAGE, for the ROS 2 wheels that lack it.
cmake_minimum_required(VERSION 3.20)
project(${PACKAGE})

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)

# The wheels export an include path that existed only where they were built.
foreach(dependency geometry_msgs std_msgs builtin_interfaces)
  set_target_properties(${dependency}::${dependency}__rosidl_generator_py
    PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()

file(GLOB messages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg)
rosidl_generate_interfaces(${PACKAGE} ${messages} DEPENDENCIES geometry_msgs std_msgs)
ament_package()
