"""The merge policy, which plans plain days by joining routes."""
