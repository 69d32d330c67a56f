# Two groups share the nodes of site.yaml, and urgent jobs take what either has borrowed. The keys
# are described in docs/preemption.md and docs/nodes.md.
#
#   twinq generate -c examples/site.yaml --urgent 2% --urgent-queue urgent -o jobs.csv
#   twinq run jobs.csv -c examples/site.yaml -c examples/preemption.yaml --by queue

pools:                    # each is guaranteed its part of the cores, and lends what it leaves idle
  research: {weight: 3}
  teaching: {weight: 1}

queues:
  any:    {default: true, route: [course, batch]}       # the first that takes the job
  course: {pool: teaching, accounts: [account1, account2]}
  batch:  {pool: research}
  urgent: {tier: 1}       # it outranks the others, but takes no pool below its guarantee

policy:
  preemption:             # for each taker, victim and node, the first rule that matches
    - {features: gpu, mode: checkpoint, grace: 2m}      # these victims save their work first
    - {by: {queue: urgent}, mode: suspend}              # they pause, and keep their memory
    - {mode: requeue, grace: 5m, min_run: 30m, max_preemptions: 2}    # a pool takes its cores back

licences:                 # a task asks for them with `licences`
  solver: 20

events:
  - {at: 2d, drain: "std[1-8]", duration: 12h}          # they finish their work and take no more
  - {at: 4d, down: himem1, duration: 3h}                # its jobs start again

sim:
  seed: 1
  checkpoint_every: 2h    # a job that is stopped loses at most this much work
  failures:               # each node goes by the first entry that matches it
    - {features: gpu, mtbf: 60d, repair: 8h}
    - {mtbf: 365d, repair: 1d}
