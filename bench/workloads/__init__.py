"""The work that the speed rows time, one module for each library.

A peer is imported inside its workload, so only the pinned process that times it loads it.
"""
