"""Reference plans, gaps, the promotion gate and lifelong metrics."""
