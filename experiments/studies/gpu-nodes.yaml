# The work stays the same, and would keep 8 GPU nodes 80% busy. What does each further node buy?
# `twinq plan` finds the cheapest count that meets a target; this shows the whole curve.
#
#   twinq sweep gpu-nodes.yaml -o gpu-nodes
#   twinq sweep gpu-nodes.yaml --trace jobs.csv -c site.yaml --vary nodes.gpu.count=16..48:4

title: How many GPU nodes

site:                     # the workload is made for this cluster, whatever the grid does to it
  nodes:
    std: {count: 8, cores: 32, memory: 128G, cost: 1.20}
    gpu: {count: 8, cores: 64, memory: 512G, gpus: 4, cost: 12}

trace: generate:duration=21d,load=0.8
warmup: 1d
replicates: 10

grid:
  nodes.gpu.count: [7, 8, 9, 10, 12, 14, 16]

metrics: ["wait.p95[kind=gpu]", "wait.mean[kind=gpu]", use.gpus, cost]
