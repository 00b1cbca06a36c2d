"""The walker, a modular agent that plans its whole route."""
