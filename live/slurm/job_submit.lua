-- Slurm's job_submit.lua for twinq: it holds each job of a managed partition until twinq starts it.
-- Put it beside slurm.conf, and set JobSubmitPlugins=lua. See docs/sbatch.md.

-- The site file's server.partitions. None means all.
local managed = {}
-- The user ids whose orders count as an operator's. The server's must be among them.
local operators = { [0] = true }

-- A job's AdminComment ends in a mark, such as "twinq#2: held by its owner". The number counts its
-- holds and releases, so that the server takes up each once and never writes over one. Slurm lets
-- no user's request change that field, so an owner's waits in the Comment until the server has it.
local QUEUED, REFUSED, OWN = "queued", "refused", "sent by the server"
local HELD_BY_OWNER, HELD_BY_OPERATOR = "held by its owner", "held by an operator"
local ASKED, CHANGED = "; asked", "; changed"

local function read_mark(text)
    local count, state, remark = string.match(text or "", "twinq#(%d+): ([^;]*)(.*)")
    return count and { count = tonumber(count), state = state, remark = remark }
end

local function with_mark(text, count, state, remark)
    local before = string.gsub(text or "", " ?twinq#.*", "")
    return string.format("%stwinq#%d: %s%s", before ~= "" and before .. " " or "", count, state,
                         remark or "")
end

-- The second result says whether that is an owner's request, which the server has yet to take up.
local function latest_mark(job_rec)
    local mark, asked = read_mark(job_rec.admin_comment), read_mark(job_rec.comment)
    if not mark or not asked or asked.count <= mark.count or asked.count >= 1e9 or
        mark.state == OWN then
        return mark, false
    end
    if mark.state ~= HELD_BY_OPERATOR then
        mark.state = asked.state == HELD_BY_OWNER and HELD_BY_OWNER or QUEUED
    end
    mark.count = asked.count
    return mark, true
end

local function refuse(why)
    slurm.log_user("twinq: %s", why)
    return slurm.ESLURM_ACCESS_DENIED or slurm.ERROR
end

-- `twinq handback` makes this reservation, which begins only in ten years.
local function is_handed_back()
    return slurm.reservations["twinq-handback"] ~= nil
end

-- Of a list with commas: the managed ones, and whether there are others.
local function sort_out(partitions)
    local ours, has_others = {}, false
    for name in string.gmatch(partitions or "", "[^,]+") do
        local is_ours = #managed == 0
        for _, other in ipairs(managed) do
            is_ours = is_ours or name == other
        end
        ours[#ours + 1] = is_ours and name or nil
        has_others = has_others or not is_ours
    end
    return table.concat(ours, ","), has_others
end

local function partitions_of(job_desc, part_list)
    if job_desc.partition and job_desc.partition ~= "" then
        return job_desc.partition
    end
    local reservation = job_desc.reservation and slurm.reservations[job_desc.reservation]
    if reservation and reservation.partition then
        return reservation.partition
    end
    for name, partition in pairs(part_list) do
        if partition.flag_default ~= 0 then
            return name
        end
    end
end

local function twinq_job_submit(job_desc, part_list, submit_uid)
    local ours, has_others = sort_out(partitions_of(job_desc, part_list))
    if ours == "" or is_handed_back() then
        return slurm.SUCCESS
    end
    if (job_desc.het_job_offset or slurm.NO_VAL) ~= slurm.NO_VAL then
        return refuse("partition " .. ours .. " takes no heterogeneous jobs")
    end
    if (job_desc.immediate or 0) ~= 0 then
        return refuse("no job starts at once in partition " .. ours .. "; try --immediate=10")
    end
    if has_others then
        job_desc.partition = ours
        slurm.log_user("twinq: of its partitions, the job keeps only %s", ours)
    end
    local is_own = string.match(job_desc.comment or "", "^twinq:" .. string.rep("%x", 16) .. ":")
    job_desc.admin_comment = with_mark(
        job_desc.admin_comment, 0,
        is_own and OWN or job_desc.priority == 0 and HELD_BY_OWNER or QUEUED)
    job_desc.priority = 0
    return slurm.SUCCESS
end

-- Slurm passes one request through all members of an array, with what was done to it for the last.
local function read_request(job_desc, field)
    local passed = read_mark(job_desc[field])
    if passed and (passed.remark == ASKED or passed.remark == CHANGED) then
        return passed.remark == CHANGED and "change" or
            passed.state == QUEUED and "release" or "hold", true
    end
    return job_desc.priority == 0 and "hold" or job_desc.priority == slurm.INFINITE and "release" or
        (job_desc.array_inx or job_desc.exc_nodes) and "change" -- which squeue does not show
end

-- A hold or a release changes only the mark, and the job stays held until twinq starts it.
local function note_request(job_desc, job_rec, mark, modify_uid)
    local is_operator = operators[modify_uid]
    local field = is_operator and "admin_comment" or "comment"
    local request, is_passed = read_request(job_desc, field)
    local is_held = mark.state == HELD_BY_OWNER or mark.state == HELD_BY_OPERATOR
    if is_operator and not is_passed and
        (mark.state == OWN or request == "release" and not is_held or
         request == "hold" and job_rec.priority ~= 0) then
        return slurm.SUCCESS -- as the server itself does
    end
    if not is_operator and request ~= "change" then
        if mark.state == OWN then
            return refuse("this job is twinq's own; use `twinq hold` and `twinq release`")
        elseif mark.state == HELD_BY_OPERATOR then
            return refuse("an operator holds this job")
        end
    end
    local state = mark.state
    if request == "release" then
        state, job_desc.priority = QUEUED, slurm.NO_VAL
    elseif request == "hold" then
        state = is_operator and modify_uid ~= job_rec.user_id and HELD_BY_OPERATOR or HELD_BY_OWNER
    end
    job_desc[field] = with_mark(not is_passed and job_desc[field] or job_rec[field], mark.count + 1,
                                state, request == "change" and CHANGED or ASKED)
    return slurm.SUCCESS
end

-- It waits, and twinq has pinned it or its owner has requeued it.
-- A change could now get it more, or sooner, than the policy gives.
local function is_released(job_rec, mark)
    return job_rec.job_state % 256 == 0 and job_rec.priority ~= 0 and mark.state ~= OWN and
        mark.state ~= REFUSED
end

local function twinq_job_modify(job_desc, job_rec, part_list, modify_uid)
    if is_handed_back() then
        return slurm.SUCCESS
    end
    local is_managed = sort_out(job_rec.partition) ~= ""
    if job_desc.partition and not operators[modify_uid] then
        local ours, has_others = sort_out(partitions_of(job_desc, part_list))
        if is_managed and (has_others or ours == "") or not is_managed and ours ~= "" then
            return refuse("a job cannot move into or out of twinq's partitions; submit it again")
        end
    end
    local mark, is_asked = latest_mark(job_rec)
    if not is_managed or not mark then
        return slurm.SUCCESS
    end
    local request = read_request(job_desc, operators[modify_uid] and "admin_comment" or "comment")
    if job_rec.priority == 0 and job_desc.nice ~= slurm.NO_VAL then
        return refuse("Slurm may release a job whose Nice changes; use `twinq modify --priority`")
    end
    if is_released(job_rec, mark) and not operators[modify_uid] and request ~= "hold" then
        return refuse("this job is about to start or to be held again; try again in a moment")
    end
    if request then
        return note_request(job_desc, job_rec, mark, modify_uid)
    end
    if job_desc.comment and is_asked then
        job_desc.comment = with_mark(job_desc.comment, mark.count, mark.state, CHANGED)
    end
    local written = read_mark(job_desc.admin_comment)
    if job_desc.admin_comment and not written then -- an administrator's own comment
        job_desc.admin_comment = with_mark(job_desc.admin_comment, mark.count, mark.state)
    elseif written and written.count ~= mark.count then -- the server has yet to see a request
        job_desc.admin_comment = job_rec.admin_comment
    end
    return slurm.SUCCESS
end

-- A site's own script can load this one with dofile, and call these two after its own rules.
slurm_job_submit, slurm_job_modify = twinq_job_submit, twinq_job_modify
return { submit = twinq_job_submit, modify = twinq_job_modify }
