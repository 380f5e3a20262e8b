import sys

from headpose_ros.node.main import merge_main

sys.exit(merge_main())
