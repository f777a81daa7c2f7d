"""What users see: figures, the player, cards and reports. Only this package imports Plotly or widgets."""
