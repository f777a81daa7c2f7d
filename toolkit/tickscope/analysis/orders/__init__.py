"""Single orders: the story of a real one, and the fate of a ghost that was never sent."""
