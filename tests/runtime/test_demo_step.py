"""The demo's training step, as the engine runs it."""

from levada.cli import demo
from levada.core.dispatch import using
from levada.runtime import program
from tests.support import Watched


def test_it_is_all_generated_code_and_gives_the_same_bits_on_any_number_of_threads(monkeypatch):
    images, labels = demo.read_examples(demo.SAMPLE, "train")
    monkeypatch.delattr(program, "evaluate")  # Every host step of a graph goes through it.
    weights = []
    for threads in 1, 2, 4:
        with using(device=(device := Watched(threads=threads))):
            model = demo.train(demo.Examples(images[:1000], labels[:1000]), epochs=2, verbose=0)
        weights.append([weight.tobytes() for weight in model.get_weights()])
        step = max((executable.plan for executable in device.executables), key=lambda plan: len(plan.regions))
        assert {"conv", "conv_filter", "matmul"} <= {task.nodes[0].primitive.name for task in step.tasks()}
        assert max(region.threads for region in step.regions) == threads
    assert weights[0] == weights[1] == weights[2]
