"""The Elman network of Şchiopu and Oprea (2014)."""

from recognizer.systems.parts.schiopu import FrameSystem


class Elman(FrameSystem):
    """The perceptron of `mlp-mfcc`, whose hidden layer also hears its own last state."""

    name = "elman"
    reported = "MSE 0.110, or 0.093 regularised, on 6 words"
    recurrent = True
