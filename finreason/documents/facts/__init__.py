"""What each figure is: its concept, period, unit and basis."""
