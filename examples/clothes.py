"""The sample of Fashion-MNIST that comes with Levada, so that the examples need no download."""

from levada.cli.demo import SAMPLE, read_examples

# Images are 28 x 28 x 1, from 0 to 1. Labels are 0 to 9.
x_train, y_train = read_examples(SAMPLE, "train")
x_test, y_test = read_examples(SAMPLE, "t10k")
