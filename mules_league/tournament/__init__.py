"""From a schedule to records: the referee, blocks of games, and the pools that run them."""
