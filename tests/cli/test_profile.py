import json

SCRIPT = """
import sys
import tensorflow as tf
x = tf.ones((90, 90))
print(float(tf.function(lambda x: tf.reduce_max(x @ x))(x)), sys.argv[1:])
sys.exit(3)
"""


def test_a_profile_follows_the_script_s_own_output_and_keeps_its_exit_code(levada, tmp_path):
    (tmp_path / "square.py").write_text(SCRIPT)
    result = levada("profile", "--trace", "trace.json", "square.py", "--rows", "--help")
    assert (result.stdout, result.returncode) == ("90.0 ['--rows', '--help']\n", 3)
    assert any("matmul 90x90" in line and line.endswith("square.py:5") for line in result.stderr.splitlines())
    assert "matmul 90x90" in {
        event["name"] for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    }


def test_info_shows_the_settings_in_force(levada, monkeypatch):
    monkeypatch.setenv("LEVADA_NUM_THREADS", "5")
    facts = dict(line.split(maxsplit=1) for line in levada("info").stdout.splitlines())
    assert facts["threads"] == "5" and {"cpu", "vectors", "cache"} <= facts.keys()
    monkeypatch.setenv("LEVADA_NUM_THREADS", "many")
    result = levada("info")
    assert result.returncode == 2 and "LEVADA_NUM_THREADS" in result.stderr and "Traceback" not in result.stderr
