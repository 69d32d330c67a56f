# How much does each backfill policy shorten waits, and from what load on does it matter?
#
#   twinq sweep backfill.yaml -o backfill
#   twinq sweep backfill.yaml --trace LOG.swf -o backfill          # on a log of your own

title: Backfill policies as the load rises

cores: 256
trace: generate:duration=30d
loads: [0.5, 0.6, 0.7, 0.8, 0.9]
warmup: 1d
replicates: 10

arms: [fcfs, easy, conservative, easy++]

metrics: [wait.mean, response, wait.p95, slowdown]
