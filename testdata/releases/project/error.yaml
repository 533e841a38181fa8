memory: 512MB
