"""Exploration in average-reward MDPs with options."""
