"""Records the originals' answers. Usage: python -m tests.api.record_answers PYTHON

That Python needs tensorflow, tf_keras, tensorboard and pillow.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

here, answers = Path(__file__).absolute().parent, {}
for legacy in "10":  # Where both Keras 2 and Keras 3 answer, Keras 3 has the last word.
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TF_USE_LEGACY_KERAS": legacy, "KERAS_HOME": folder}
        subprocess.run([sys.argv[1], here / "cases/run.py"], cwd=folder, env=environment, check=True)
        for key, result in json.loads(Path(folder, "results.json").read_text()).items():
            if isinstance(result, list):
                answers[key] = result
            elif key not in answers and legacy == "0":
                print(f"Neither original runs {key}: {result}")
lines = (f"{json.dumps(key)}: {json.dumps(answer)}" for key, answer in sorted(answers.items()))
(here / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
