"""Exports small random networks from Keras. Run it with parts of names to export only those."""

import keras
import numpy as np
from cases import SYMBOLS, ids, path_of, record, wanted
from keras import layers

RIGHT = {"first_id": 1, "pad_id": 0, "pad_side": "right"}
LEFT = {**RIGHT, "pad_side": "left"}


def export(name, *middle, backend="native", options=RIGHT, length=None, masked=True):
    if not wanted(name):
        return
    embedding = layers.Embedding(SYMBOLS + 1, 3, mask_zero=masked)
    model = keras.Sequential([keras.Input((length,), dtype="int32"), embedding, *middle, layers.Dense(1)])
    rng = np.random.default_rng(len(name))
    model.set_weights([rng.uniform(-0.9, 0.9, weights.shape) for weights in model.get_weights()])

    def log_odds(word):
        return np.asarray(model(ids(word, options, length)[0])).item()

    log_odds([0])
    model.export(path_of(name), format="onnx", verbose=False)
    record(name, backend, options, log_odds, longest=length or 30)


def every_step(kind=layers.LSTM):
    return kind(5, return_sequences=True)


export("keras-stacked-masked", every_step(), layers.GRU(4), layers.Dense(6, "relu"))
export("keras-bidirectional-masked", layers.Bidirectional(layers.LSTM(5)), length=9)
export(
    "keras-stacked-bidirectional",
    layers.Bidirectional(every_step()),
    layers.Bidirectional(layers.GRU(4)),
    masked=False,
)
export("keras-elman-left", layers.SimpleRNN(5), options=LEFT, length=9)
export("keras-reset-before", layers.GRU(5, reset_after=False), masked=False)
export("keras-unrolled", layers.LSTM(5, unroll=True), options=LEFT, length=6, masked=False)
export("keras-mean-over-padding", every_step(), layers.GlobalAveragePooling1D(), length=9, backend="general")
export("keras-hard-gates", layers.LSTM(5, recurrent_activation="hard_sigmoid"), backend="general")
