# One job of several steps, and a second that waits for it. To see it described and replayed:
#   twinq inspect examples/workflow-job.yaml
#   twinq run examples/workflow-job.yaml -c examples/site.yaml
jobs:
  - job: genome
    user: u1
    limit: 12h          # for the whole job
    max_cores: 256
    memory: 2G          # a default for each task
    tasks:
      - {name: scratch, type: prepare, command: mkdir -p /tmp/genome, runtime: 5s}
      - name: fetch
        command: ./fetch reads.tar
        runtime: 10m
        retries: 2
      - name: align
        after: fetch
        sweep: 1-200
        command: ./align part-***.fq    # part-001.fq to part-200.fq
        cores: 4
        memory: 8G
        runtime: 30m
        limit: 1h
      - name: merge
        after: align
        command: ./merge part-*.bam     # with no sweep, * is left to the shell
        memory: 100G
        memory_use: [[0, 20G], [40m, 150G]]
        retries: 1
        retry_memory_factor: 4
        runtime: 1h
      - {name: report, after: {end: merge}, command: ./report, runtime: 1m}

  - {job: archive, user: u1, submit: 1m, after: genome, command: ./archive, runtime: 15m}
