"""What is worked out from the effects on first use: the tape, queues, depth, auctions and precision."""
