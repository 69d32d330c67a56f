# A site with templates and filters. See docs/filters.md.
nodes:
  std:   {count: 8, cores: 32, memory: 128G}
  himem: {count: 2, cores: 32, memory: 1T}
  gpu:   {count: 2, cores: 32, memory: 256G, gpus: 4}

templates:
  standard:
    default: true
    defaults: {limit: 4h, memory: 2G}
    constraints: {max_time: 3d, max_priority: 0, preemptible: true}
  workflow:
    defaults: {limit: 12h, memory: 4G, retries: 2, retry_memory_factor: 2, max_cores: 128}
    constraints: {max_time: 2d, max_retries: 5, max_priority: 0}
    filter: {script: route-steps.lua}
  urgent:
    accounts: [clinic]
    defaults: {priority: 1000, limit: 30m}
    constraints: {max_time: 2h, max_cores: 128, preemptible: false}
    filter: {script: urgent.lua}
