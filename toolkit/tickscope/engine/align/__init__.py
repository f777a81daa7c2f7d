"""Place each snapshot among the rebuilt states, and record how it differs."""
