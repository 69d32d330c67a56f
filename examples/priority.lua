-- Jobs rise as they wait, short ones faster. One queue and some accounts get a head start.
--   twinq run TRACE -c examples/site.yaml --set policy.priority.script=examples/priority.lua

local HOUR = 3600
local queue_bonus = { debug = 50 }

local function expansion(job)
  return 1 + job.wait / math.max(job.planned, HOUR / 6)
end

function priority(job)
  local points = math.min(expansion(job), 100) + (queue_bonus[job.queue] or 0)
  if job.account:find("^course") then
    points = points + 10
  end
  return points + job.priority
end
