"""Graph operators, the pair network and its checkpoints."""
