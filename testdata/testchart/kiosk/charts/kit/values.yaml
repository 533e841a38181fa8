# Counters, each of which gets a Service.
counters: {}
