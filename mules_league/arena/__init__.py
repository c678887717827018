"""Playing games: the referee, blocks and trials. Plain data goes in and comes out."""
