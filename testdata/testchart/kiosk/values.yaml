# Where the stand may be put up.
# Most sites need none.
placement: []

# The names here say nothing of their types, on purpose.
tolerations: {}
preferences: {}
tags: {}

# How prices are rounded. One of up, down or nearest.
rounding: up

till:
  enabled: false
  # What the till keeps between restarts.
  keep: {}
  ## Using a claim
  #  claim:
  #    resources:
  #      requests:
  #        storage: 5Gi

  ## Using nothing
  #  scratch: true

sign:
  enabled: false
  stickers: {}
  certificates: []
