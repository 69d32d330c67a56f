# In a flat pool any job may take any node, so small jobs end up on the cores and memory that GPU
# and high-memory jobs need. What do those gain if a filter routes each job to its own class of
# node, and what do the others lose?
#
#   twinq sweep routing.yaml -o routing

title: Routing against a flat pool

site:
  nodes:
    std:   {count: 16, cores: 32, memory: 128G}
    himem: {count: 2, cores: 32, memory: 1T}
    gpu:   {count: 4, cores: 32, memory: 256G, gpus: 4}

trace: generate:duration=21d
loads: [0.5, 0.6, 0.7, 0.8]
warmup: 1d
replicates: 12

arms:
  flat:
  routed: {policy.filter: route.lua}

metrics:
  - wait.mean[kind=gpu]
  - wait.mean[kind=high-memory]
  - wait.mean[kind=serial]
  - response
