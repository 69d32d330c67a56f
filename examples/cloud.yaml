# A cloud cluster that boots nodes as jobs need them, and releases them when idle. The keys are
# described in docs/site.md and docs/nodes.md. Prices and watts are made up.
#
#   twinq generate -c examples/cloud.yaml --load 0.3 --workflows 10% --sweeps 5% -o jobs.yaml
#   twinq run jobs.yaml -c examples/cloud.yaml
#   twinq run jobs.yaml -c examples/cloud.yaml --set nodes.std.idle_timeout=1h

nodes:
  rented: &rented         # it has no nodes, only settings for the classes below
    count: 0
    cores: 16
    boot: 2m              # from the decision until it takes work; this time is paid for
    idle_timeout: 10m     # it is released once it has been idle so long
    billing_step: 1m      # each rental is rounded up to whole steps

  std:
    <<: *rented
    count: 2              # these are always on
    max: 40               # std3 to std40 are off until needed
    memory: 64G
    cost: 0.80            # of a node for an hour
    idle_watts: 90
    busy_watts: 300       # with all its cores held

  himem:
    <<: *rented
    max: 4
    memory: 512G
    cost: 3.00
    idle_watts: 150
    busy_watts: 380

  gpu:
    <<: *rented
    max: 4
    memory: 256G
    gpus: 4
    boot: 5m
    cost: 12
    idle_watts: 350
    busy_watts: 1800

sim:
  launch_delay: 20s       # between a job's start and its work, as for fetching an image
