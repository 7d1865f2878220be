"""What instructions mean, and how kernels call them."""
