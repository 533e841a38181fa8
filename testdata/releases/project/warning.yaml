replicaCont: 2
