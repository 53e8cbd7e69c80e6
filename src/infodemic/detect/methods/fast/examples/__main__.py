"""Remake `learned.safetensors`."""

import numpy as np
import safetensors.numpy

from infodemic.detect.methods.fast.built_in import learn_built_in
from infodemic.detect.methods.fast.examples import LEARNED, TEXTS, read_examples
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_embedder
from infodemic.files import checksum

if __name__ == "__main__":
    arrays: dict[str, np.ndarray] = {}
    for encoder in (ENGLISH_ENCODER, MULTILINGUAL_ENCODER):
        embedder = load_embedder(encoder, precision="fp32")  # which every machine computes alike
        built_in = learn_built_in(embedder, read_examples(english_only=encoder == ENGLISH_ENCODER))
        arrays |= {f"{encoder}:{name}": array for name, array in vars(built_in).items()}
        print(f"{encoder}: AUROC {built_in.auroc[0]:.3f} on the examples of left-out topics")
    LEARNED.write_bytes(safetensors.numpy.save(arrays, metadata={"texts": checksum(TEXTS)}))
