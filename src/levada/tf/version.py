"""The release of TensorFlow whose behaviour this is. Programs compare it to choose their spellings."""

VERSION = "2.22.0"
