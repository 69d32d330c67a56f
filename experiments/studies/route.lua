-- The submission filter of routing.yaml: each job goes to the class of node that was bought for it.
function submit(job)
  for _, task in ipairs(job.tasks) do
    if task.gpus > 0 then
      task:require("gpu")
    elseif task.memory > task.cores * size("8G") then
      task:require("himem")
    else
      task:require("std")
    end
  end
end
