nodes:
  std: {count: 2, cores: 4, memory: 8G}
  gpu: {count: 1, cores: 4, memory: 8G, gpus: 2}
queues:
  batch: {default: true, max_time: 4h}
  debug: {max_time: 30m, priority: 10}
accounts: {physics: {shares: 60}, biology: {shares: 40}}
policy:
  priority: {age: 100, fairshare: 1000, queue: 2000}
  fairshare: {algorithm: fair-tree, half_life: 1d}
  preemption: [{by: {queue: debug}, of: {queue: batch}, mode: requeue}]
server: {keep_history: unlimited, keep_journal: unlimited, scratch: /var/tmp}
