from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

manifest = ElementTree.parse("package.xml")


def files(pattern):
    return sorted(map(str, Path().glob(pattern)))


setup(
    name="headpose",
    version=manifest.findtext("version"),
    description=manifest.findtext("description"),
    maintainer=manifest.findtext("maintainer"),
    maintainer_email=manifest.find("maintainer").get("email"),
    license=manifest.findtext("license"),
    python_requires=">=3.10",  # colcon cannot read this from setup.cfg
    packages=find_packages(include=["headpose_ros*"]),
    package_data={"headpose_ros": ["models/*", "*/*.xml", "*/*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/headpose"]),
        ("share/headpose", ["package.xml"]),
        ("share/headpose/launch", files("launch/*.launch.py")),
        ("share/headpose/config", files("config/*")),
        # `ros2 run` looks here, while entry points stay in bin so that `headpose` is on PATH.
        ("lib/headpose", ["resource/headpose_node", "resource/headpose_merge"]),
    ],
    entry_points={
        "console_scripts": [
            "headpose = headpose_ros.cli.main:main",
            "headpose_node = headpose_ros.node.main:main",
            "headpose_merge = headpose_ros.node.main:merge_main",
        ]
    },
    zip_safe=False,
)
