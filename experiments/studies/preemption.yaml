# Urgent jobs arrive on a cluster full of sweeps. Is it enough to give them the next instances
# that end (graceful), or must running work be stopped at once, and at what loss?
#
#   twinq sweep preemption.yaml -o preemption

title: Graceful against immediate preemption

site:
  nodes:
    std: {count: 16, cores: 16, memory: 64G}

trace: generate:duration=14d,sweeps=30%,urgent=5%
loads: [0.6, 0.75, 0.9]
warmup: 1d
replicates: 10

arms:
  none:                   # urgent jobs only go to the head of the queue
  graceful:  {policy.preemption: {mode: graceful}}
  immediate: {policy.preemption: {mode: requeue}}

metrics: ["wait.mean[kind=urgent]", "wait.p95[kind=urgent]", lost.cores, response]
