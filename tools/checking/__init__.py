"""`lanescope check`: reruns a kernel on every machine that it may meet, and says where the outputs first differ."""
