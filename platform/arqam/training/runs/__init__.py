"""From approved clips to a trained bundle."""
