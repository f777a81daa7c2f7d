"""Tables over a whole day: metrics, labels, bars, order features, money flow, auctions, factors and limit queues."""
