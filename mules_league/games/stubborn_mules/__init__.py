"""Stubborn Mules: its rules and its drawing."""
