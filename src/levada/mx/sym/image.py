"""`mx.sym.image`: the ops of `mx.nd.image` as functions of symbols."""

from levada.core import lazy
from levada.mx.nd import image
from levada.mx.sym._symbol import composer

adjust_lighting = composer(image.adjust_lighting)
crop = composer(image.crop)
flip_left_right = composer(image.flip_left_right)
flip_top_bottom = composer(image.flip_top_bottom)
normalize = composer(image.normalize)
random_brightness = composer(image.random_brightness)
random_color_jitter = composer(image.random_color_jitter)
random_contrast = composer(image.random_contrast)
random_flip_left_right = composer(image.random_flip_left_right)
random_flip_top_bottom = composer(image.random_flip_top_bottom)
random_hue = composer(image.random_hue)
random_lighting = composer(image.random_lighting)
random_saturation = composer(image.random_saturation)
resize = composer(image.resize)
to_tensor = composer(image.to_tensor)

lazy.attach(__name__)
