"""Times MediaPipe FaceMesh. Runs as a script in FaceMesh's own venv, without headpose.

Each line of input is a mode and a count. Each line of output is, for that many frames, the
CPU seconds that they took and whether a face was found.
"""

import itertools
import json
import sys
import time

import mediapipe
import numpy as np


def main(pictures_file: str) -> None:
    pictures = list(np.load(pictures_file))
    stream = itertools.cycle(pictures + pictures[-2:0:-1])  # to and fro, so that nothing jumps
    meshes = {
        mode: mediapipe.solutions.face_mesh.FaceMesh(static_image_mode=mode == "detecting")
        for mode in ("tracking", "detecting")
    }
    print(json.dumps(mediapipe.__version__), flush=True)
    for line in sys.stdin:
        mode, count = line.split()
        results = []
        for picture in itertools.islice(stream, int(count)):
            start = time.process_time()
            faces = meshes[mode].process(picture).multi_face_landmarks
            results.append((time.process_time() - start, bool(faces)))
        print(json.dumps(results), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
