"""Files to proteins: reading, residue identity, contacts, alignment and downloads."""
