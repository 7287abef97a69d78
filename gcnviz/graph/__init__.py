"""Proteins to residue graphs: neighbours, node features and edge features."""
