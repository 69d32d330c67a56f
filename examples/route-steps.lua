-- A submission filter that sends each step of a workflow to its kind of node. A step is a task, or
-- a job of one task. filters.yaml is a site that uses it.

-- What is known of the tools, by the first word of a step's name: "align" is also "align-2".
-- Amounts are for each vnode, and only ever raise what the step asks for.
local tools = {
  align = { cores = 8, memory = size("16G") },
  assemble = { cores = 16, memory = size("400G") },
  basecall = { cores = 4, gpus = 1 },
}

-- A step goes to the first of these that takes it.
local destinations = {
  { features = "gpu", takes = function(step) return step.gpus > 0 end },
  { features = "himem", takes = function(step) return step.memory > size("128G") end },
  { features = "std", takes = function() return true end },
}

local function equip(step)
  local tool = tools[step.name:lower():match("^%a+") or ""]
  for resource, least in pairs(tool or {}) do
    if step[resource] < least then
      step[resource] = least
    end
  end
end

local function destination_of(step)
  for _, destination in ipairs(destinations) do
    if destination.takes(step) then
      return destination.features
    end
  end
end

function submit(job)
  for _, step in ipairs(job.tasks) do
    -- A step that has chosen its own nodes is left alone.
    if step.type == "ordinary" and step.features == "" then
      equip(step)
      step.features = destination_of(step)
    end
  end
end
