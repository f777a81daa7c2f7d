"""Tables over a whole day: metrics, and the queues at its price limits."""
