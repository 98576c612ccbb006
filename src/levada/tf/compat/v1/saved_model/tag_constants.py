"""The usual tags of a meta graph."""

SERVING = "serve"
TRAINING = "train"
GPU = "gpu"
TPU = "tpu"
