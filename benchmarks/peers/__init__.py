"""Both studies as an analyst would write them in NumPy and SciPy, sharing no code with panelboot.

They take a valid protocol and a clean, comma-separated panel, and check neither.
"""
