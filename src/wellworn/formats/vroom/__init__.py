"""VROOM's requests, answers and errors. `wellworn.solver.vroom` leads from the one to the other."""
