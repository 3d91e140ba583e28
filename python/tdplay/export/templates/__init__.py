"""The parts of an exported program. They are read as text, and may need only NumPy.

They also keep to Python 3.9, which contests still run.
"""
