-- A user's jobs with the same limit and size tend to run alike, so predict their median.
--   twinq run TRACE -c examples/site.yaml --set policy.predictor.script=examples/predict.lua

local MARGIN = 1.2

function predict(job)
  local runtimes = {}
  for _, past in ipairs(job.history) do
    if past.limit == job.limit and past.cores == job.cores then
      table.insert(runtimes, past.runtime)
    end
  end
  if #runtimes < 2 then
    return job.predicted -- nil, which stands for the limit, unless the trace has a prediction
  end
  table.sort(runtimes)
  return MARGIN * runtimes[#runtimes // 2 + 1]
end
