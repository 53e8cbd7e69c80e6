"""From text to vectors, on ONNX Runtime or torch."""
