from levada.interop.aliasing import follow_keras_2, stand_in_for

stand_in_for(__name__)
follow_keras_2()
