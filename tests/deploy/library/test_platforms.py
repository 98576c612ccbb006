import functools
import http.server
import json
import os
import queue
import subprocess
import sys
import threading

import numpy as np
import pytest

import levada
from levada import keras, tf
from tests.deploy.library.tools import assert_raw, cnn, needs, noise, raw, run

LABELS = ["<img src=x onerror=alert(1)>", "</script>", *"cdefg"]


@needs("qemu-aarch64", "make")
def test_arm_under_an_emulator(tmp_path):
    net, x = cnn(), noise(2, 11, 9, 3)
    net.save(tmp_path / "net.keras")
    options = "--to c --target aarch64-linux-gnu --batch 2 -o".split()
    run(sys.executable, "-m", "levada", "export", tmp_path / "net.keras", *options, tmp_path)
    run("make", "-C", tmp_path)
    assert_raw(run("qemu-aarch64", tmp_path / "example", given=raw(x)), net(x).numpy())


@pytest.mark.parametrize(
    ("target", "start"),
    [
        ("aarch64-linux-android", b"\x7fELF\x02\x01\x01" + bytes(9) + b"\x01\x00\xb7\x00"),  # Relocatable, AArch64.
        ("arm64-apple-ios", b"\xcf\xfa\xed\xfe\x0c\x00\x00\x01"),  # Mach-O, ARM64.
    ],
)
def test_phones_get_a_static_library(target, start, tmp_path):
    levada.export(cnn(), tmp_path, "c", target=target)
    assert {path.name for path in tmp_path.iterdir()} == {"libcnn.a", "cnn.h", "cnn.hpp", "example.c", "Makefile"}
    symbols, found, _ = (tmp_path / "libcnn.a").read_bytes().partition(start)
    assert found and b"cnn_run" in symbols


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    net, folder = cnn(), tmp_path_factory.mktemp("wasm")
    levada.export(net, folder, "wasm", labels=LABELS)
    return net, folder


@needs("node")
def test_node(module):
    (net, folder), x = module, noise(3, 11, 9, 3)
    assert_raw(run("node", folder / "example.mjs", given=raw(x)), net(x).numpy())


@needs("node")
def test_sorts_running_sums_and_integer_products_in_node(tmp_path):
    def ranked(x):
        best, places = tf.math.top_k(x, 3)
        return tf.cumsum(best, 1), tf.matmul(tf.argsort(x), tf.argsort(x, 0), transpose_b=True), places

    x = noise(2, 99)
    levada.export(ranked, tmp_path, "wasm", inputs=[x], batch=2)
    assert_raw(run("node", tmp_path / "example.mjs", given=raw(x)), *(y.numpy() for y in ranked(x)))


@needs("node")
def test_javascript_trains_and_hears_of_bad_input(tmp_path):
    layers = [keras.layers.Embedding(5, 4, name="words"), keras.layers.GRU(3), keras.layers.Dense(1, name="y")]
    net = keras.Sequential([keras.Input((2,), dtype="int32", name="x"), *layers], name="net")
    net.compile("adam", "mse")
    levada.export(net, tmp_path, "wasm", train=True)
    (tmp_path / "own.mjs").write_text("""
        import { load } from "./net.model.mjs";
        const model = await load(), step = (x) => model.train({ x, y_target: [1] }).loss[0];
        const losses = [step([1, 4]), step([1, 4])];
        for (const x of [[1, 5], [1]]) try { step(x); } catch (error) { losses.push(error.message); }
        console.log(JSON.stringify([...losses, step([1, 4])]));""")
    first, second, outside, short, third = json.loads(run("node", tmp_path / "own.mjs"))
    expected = [net.fit(np.array([[1, 4]]), np.ones((1, 1)), verbose=0).history["loss"][0] for _ in range(3)]
    np.testing.assert_allclose([first, second, third], expected, rtol=1e-4)
    assert 'layer "words" (Embedding)' in outside and short == "x needs 2 elements, not 1."


# It fills in the demo page, presses its button, and posts what the page then says.
VISITOR = """<iframe src="index.html"></iframe><script type="module">
    const until = async (test) => { while (!test()) await new Promise((done) => setTimeout(done, 20)); };
    const find = (tag) => frames[0].document.querySelector(tag);
    await until(() => find("button")?.disabled === false);
    find("textarea").value = "NUMBERS";
    find("button").click();
    await until(() => find("pre").textContent !== "Ready.");
    fetch("/", { method: "POST", body: find("pre").childElementCount + find("pre").textContent });
</script>"""


@needs("chromium")
def test_the_demo_page_in_a_browser(module, tmp_path):

    (net, folder), x, posted = module, noise(1, 11, 9, 3), queue.Queue()
    (folder / "visitor.html").write_text(VISITOR.replace("NUMBERS", ", ".join(map(str, x.flat))))

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_POST(self):
            posted.put(self.rfile.read(int(self.headers["Content-Length"])).decode())

    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update" + " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = f"http://127.0.0.1:{server.server_port}/visitor.html"
        with subprocess.Popen(["chromium", *flags.split(), f"--user-data-dir={tmp_path}", page]) as browser:
            try:
                heading, *classes, numbers, _, _ = posted.get(timeout=120).splitlines()
            finally:
                browser.terminate()
                server.shutdown()
    expected = net(x).numpy()[0]
    assert heading.startswith("0"), "no label has become an element"
    assert [line.rpartition(":")[0] for line in classes] == [LABELS[n] for n in np.argsort(-expected)[:5]]
    np.testing.assert_allclose(np.array(numbers.split(), float), expected, atol=1e-4)
