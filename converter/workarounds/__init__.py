"""Ways round the faults and gaps of one runtime."""
