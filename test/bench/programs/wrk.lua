-- Arguments: a path, in which {n} stands for each of KEYS numbers in turn; KEYS; and "check" to read every reply.
local requests, turn, seen, threads = {}, 0, {}, {}
faults = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  local keys = tonumber(args[2])
  for n = 1, keys do
    requests[n] = wrk.format(nil, (args[1]:gsub("{n}", n - 1)))
  end
  if args[3] ~= "check" then response = nil end
  -- A reply is one ID, or one a line. IDs of different keys may well be equal.
  distinct = keys == 1
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function response(status, headers, body)
  local id = body:match("^[%w_-]+")
  if status ~= 200 or not id or body:find("[^%w_\n-]") or (distinct and seen[id]) then faults = faults + 1 end
  if id then seen[id] = true end
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"replies":%d,"seconds":%f,"faults":%d,"p50":%f,"p99":%f,"p999":%f}\n',
    summary.requests, summary.duration / 1e6,
    threads[1]:get("faults") + errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, latency:percentile(99.9) / 1e3))
end
