"""The layers of BVLC Caffe, and the SSD fork's for detection. Importing a module registers its types."""

from levada.caffe.stock import data, detection, losses, neurons, normalization, products, recurrent, shaping, vision
