"""What runs updates and jobs: Celery workers, or without Redis, the service's own threads and child processes."""
