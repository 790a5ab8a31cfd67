"""What every route relies on: connections, access, bodies, answers and errors."""
