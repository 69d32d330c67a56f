# As a GPU cluster fills, how many GPUs does each placement strand: idle, while a GPU job waits?
#
#   twinq sweep stranded-gpus.yaml -o stranded-gpus

title: GPUs stranded by each placement as the cluster fills

site:
  nodes:
    gpu: {count: 12, cores: 64, memory: 512G, gpus: 8}

trace: generate:duration=14d
loads: 0.4..0.9 step 0.1
warmup: 1d
replicates: 10

grid:
  policy.placement: [spread, first-fit, best-fit, gpu-pack]

metrics: [stranded.gpus, "wait.mean[kind=gpu]", response]
