"""What a region offers: distances, travel times, attraction and opening hours."""
