"""What the audiences' pages share."""
