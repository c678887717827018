"""Tournaments and ratings for Stubborn Mules and Run, Mule, Run."""

__version__ = "0.1.0"
