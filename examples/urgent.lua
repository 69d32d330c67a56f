-- The filter of a template for urgent jobs. If too few cores are idle, it requeues running jobs of
-- lower priority, the latest first, and holds the waiting ones so that they do not take the room.
-- A preemption rule does this more exactly, since it knows the nodes; a filter can choose its
-- victims by any reasoning. filters.yaml is a site that uses it.

local pause = duration("30s")

function submit(job, cluster)
  local lacking = job.cores - cluster.idle.cores
  if lacking <= 0 then
    return accept()
  end
  local jobs = cluster.jobs
  for i = #jobs, 1, -1 do
    local other = jobs[i]
    if other.priority < job.priority then
      if other.state == "waiting" then
        other:hold(pause)
      elseif other.state == "running" and other.preemptible and lacking > 0 then
        other:requeue(pause)
        lacking = lacking - other.using.cores
      end
    end
  end
end
