"""Benchmarks of tdplay's speed against its peers and of its strength against other programs."""
