# The whole policy of a small centre, to lay over the nodes of site.yaml. The keys are described in
# docs/rules.md, docs/policies.md and docs/fairshare.md.
#
#   twinq generate -c examples/site.yaml -o jobs.csv
#   twinq run jobs.csv -c examples/site.yaml -c examples/centre.yaml --by queue

nodes:                    # only jobs that need these nodes get them
  himem: {kept: true}
  gpu:   {kept: true}

queues:
  any:   {default: true, route: [debug, gpu, batch]}    # the first that takes the job
  debug: {max_time: 30m, max_nodes: 2, priority: 10, limits: [{per: user, max_jobs: 4}]}
  gpu:   {features: gpu, min_gpus: 0.001, max_time: 3d}
  batch: {default_time: 4h, max_time: 7d, memory_per_core: 4G}

qos:
  normal: {default: true}
  urgent: {priority: 1, users: user3, accounts: science, limits: [{max_jobs: 20}]}

accounts:                 # one that is not listed has one share, at the top of the tree
  science:  {shares: 6}
  account1: {parent: science, shares: 2}
  account4: {parent: science, shares: 1}
  account7: {shares: 3, usage: 20000h}                  # core-hours used before the trace begins

users:
  user3: {qos: urgent}    # for jobs that name none

policy:
  backfill: easy
  placement: gpu-pack
  priority: {age: 2000, max_age: 3d, fairshare: 4000, size: 1000, queue: 2000, qos: 3000}
  fairshare:
    algorithm: fair-tree
    half_life: 7d
    billing: {cores: 1, memory: 0.25, gpus: 16, largest: true}    # 1 core = 4 GiB = 1/16 GPU
  limits:
    - {per: user, max_cores: {soft: 640, hard: 1536}}   # past the soft one, only idle cores
    - {per: user, max_waiting: 200}                     # further jobs gain no age

reservations:
  - {name: maintenance, start: 5d, duration: 4h}        # on the trace's clock; or give a date
  - {name: course, days: [tue, thu], start: "13:00", end: "17:00", features: std, count: 4,
     accounts: account2}

sim:
  epoch: 2026-01-05       # when the clock reads 0; a generated workload begins on a Monday
