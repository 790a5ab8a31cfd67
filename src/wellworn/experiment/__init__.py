"""Lifelong experiments, and all that only they use.

The product imports nothing from here. `policies/registry.py` and `learning/names.py` name the policies and methods.
"""
