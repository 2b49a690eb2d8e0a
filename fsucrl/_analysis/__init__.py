"""Exact quantities of a known model."""

from .average import evaluate, solve

__all__ = ["evaluate", "solve"]
