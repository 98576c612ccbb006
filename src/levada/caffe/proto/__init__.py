"""Caffe's protobuf messages."""

from levada.caffe.proto import caffe_pb2 as caffe_pb2
