"""Pretrained transformers, put together as ONNX Runtime graphs from the weights on disk."""
