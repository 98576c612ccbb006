"""The names of `tf.image` that are the same in TensorFlow 1 and 2. Both namespaces import them all."""

from levada.tf.image._boxes import non_max_suppression as non_max_suppression
from levada.tf.image._codecs import (
    decode_bmp as decode_bmp,
    decode_gif as decode_gif,
    decode_image as decode_image,
    decode_jpeg as decode_jpeg,
    decode_png as decode_png,
    encode_jpeg as encode_jpeg,
    encode_png as encode_png,
    extract_jpeg_shape as extract_jpeg_shape,
    is_jpeg as is_jpeg,
)
from levada.tf.image._colors import (
    adjust_brightness as adjust_brightness,
    adjust_contrast as adjust_contrast,
    adjust_gamma as adjust_gamma,
    adjust_hue as adjust_hue,
    adjust_saturation as adjust_saturation,
    convert_image_dtype as convert_image_dtype,
    grayscale_to_rgb as grayscale_to_rgb,
    hsv_to_rgb as hsv_to_rgb,
    per_image_standardization as per_image_standardization,
    rgb_to_grayscale as rgb_to_grayscale,
    rgb_to_hsv as rgb_to_hsv,
    rgb_to_yuv as rgb_to_yuv,
    yuv_to_rgb as yuv_to_rgb,
)
from levada.tf.image._geometry import (
    central_crop as central_crop,
    crop_to_bounding_box as crop_to_bounding_box,
    extract_patches as extract_patches,
    flip_left_right as flip_left_right,
    flip_up_down as flip_up_down,
    pad_to_bounding_box as pad_to_bounding_box,
    resize_with_crop_or_pad as resize_with_crop_or_pad,
    resize_with_pad as resize_with_pad,
    rot90 as rot90,
    transpose as transpose,
)
from levada.tf.image._measures import (
    image_gradients as image_gradients,
    psnr as psnr,
    ssim as ssim,
    total_variation as total_variation,
)
from levada.tf.image._random import (
    random_brightness as random_brightness,
    random_contrast as random_contrast,
    random_crop as random_crop,
    random_flip_left_right as random_flip_left_right,
    random_flip_up_down as random_flip_up_down,
    random_hue as random_hue,
    random_saturation as random_saturation,
)

# These take a pair of integers for their seed, and then draw the same each time.
stateless_random_brightness = random_brightness
stateless_random_contrast = random_contrast
stateless_random_crop = random_crop
stateless_random_flip_left_right = random_flip_left_right
stateless_random_flip_up_down = random_flip_up_down
stateless_random_hue = random_hue
stateless_random_saturation = random_saturation
