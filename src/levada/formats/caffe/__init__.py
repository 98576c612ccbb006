"""Caffe's files: nets and solvers as text, weights, solver states, blobs and databases of images."""
