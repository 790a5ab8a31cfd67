"""The habit policy: how a site really drives. It is a part of the CVRP model, and serves tours too."""
