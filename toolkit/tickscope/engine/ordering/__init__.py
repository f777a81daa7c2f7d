"""Put a feed's events and snapshots in replay order."""
