"""The next-node policy, which plans plain days stop by stop."""
