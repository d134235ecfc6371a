"""The multilayer perceptron of Şchiopu and Oprea (2014)."""

from recognizer.systems.parts.schiopu import FrameSystem


class MlpMfcc(FrameSystem):
    """A perceptron that hears each frame on its own."""

    name = "mlp-mfcc"
    reported = "MSE 0.089, with 37.7% misclassified, on 6 words"
    recurrent = False
