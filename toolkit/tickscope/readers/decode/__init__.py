"""Turn each batch of cells into the model's rows, sorted into symbol-days."""
