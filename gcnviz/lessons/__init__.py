"""Graph convolution taught on a small graph, on molecules, and on one residue."""
