# A departmental cluster with three kinds of node. Every key is described in docs/site.md.
# centre.yaml adds queues, fairshare, limits and reservations to it.
#
#   twinq generate -c examples/site.yaml -o jobs.csv
#   twinq run jobs.csv -c examples/site.yaml --by kind

nodes:
  std:                    # the nodes are named std1 to std64
    count: 64
    cores: 32             # cores, memory, disk and gpus are those of one node
    memory: 128G
    disk: 1T
    features: [ib]        # a job can ask for these, for a class's name or for a GPU model
    cost: 1.20            # of a node for an hour, in any currency

  himem:
    count: 4
    cores: 32
    memory: 1T
    cost: 3.50

  gpu:
    count: 8              # or names of your choice: `names: gpu[01-08]`
    cores: 64
    memory: 512G
    gpus: 4               # jobs take whole GPUs, or a fraction of one
    gpu_model: a100
    cost: 12

policy:                   # these are the defaults
  backfill: easy          # or fcfs, easy-per-queue, conservative or guaranteed
  placement: best-fit     # docs/policies.md has the others
  overrun: kill           # or allow, to let jobs run past their limits
