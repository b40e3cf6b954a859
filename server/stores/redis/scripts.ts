// Lua's numbers are doubles, so counters stay decimal texts here, and only Redis itself adds to them.
const DECIMALS = `
  local function natural(text)
    return text and (text == '0' or text:match('^[1-9]%d*$'))
  end
  -- a - b: exact up to 2^52, and beyond that too large for rounding to matter.
  local function minus(a, b)
    local billions = (tonumber(a:sub(1, -10)) or 0) - (tonumber(b:sub(1, -10)) or 0)
    return billions * 1e9 + (tonumber(a:sub(-9)) - tonumber(b:sub(-9)))
  end`;

/** Key: the hash. Arguments: the count and a limit. Returns the counter as it was, or nil. It never creates one. */
export const CLAIM = `${DECIMALS}
  local assigned, max = unpack(redis.call('HMGET', KEYS[1], 'assigned_index', 'max_index'))
  if not (natural(assigned) and natural(max)) then return nil end
  if math.min(minus(max, assigned), minus(ARGV[2], assigned)) < tonumber(ARGV[1]) then return nil end
  redis.call('HINCRBY', KEYS[1], 'assigned_index', ARGV[1])
  return assigned`;

/** Key: the hash. Argument: the value to reach. */
export const RAISE = `${DECIMALS}
  local assigned = redis.call('HGET', KEYS[1], 'assigned_index')
  if not (assigned and natural(ARGV[1])) then return end
  if assigned:match('^%-%d+$') or (natural(assigned) and minus(ARGV[1], assigned) > 0) then
    redis.call('HSET', KEYS[1], 'assigned_index', ARGV[1])
  end`;

/** Keys: the hash, the change token, the names. Arguments: a new token, the name, then fields and values. */
export const CREATE = `
  if redis.call('EXISTS', KEYS[1]) == 1 then return 'exists' end
  if redis.call('ZADD', KEYS[3], 0, ARGV[2]) == 0 then return 'vanished' end
  redis.call('HSET', KEYS[1], unpack(ARGV, 3))
  redis.call('SET', KEYS[2], ARGV[1])
  return 'created'`;

/** The same keys and arguments. A name that has lost its hash gets one again. */
export const RECREATE = `
  if redis.call('EXISTS', KEYS[1]) == 1 then return end
  redis.call('ZADD', KEYS[3], 0, ARGV[2])
  redis.call('HSET', KEYS[1], unpack(ARGV, 3))
  redis.call('SET', KEYS[2], ARGV[1])`;

/** Keys: the hash, the change token. Arguments: a new token, the key's revision as seen, then fields and values. */
export const UPDATE = `
  if redis.call('EXISTS', KEYS[1]) == 0 or (redis.call('HGET', KEYS[1], 'revision') or '0') ~= ARGV[2] then return 0 end
  if #ARGV > 2 then redis.call('HSET', KEYS[1], unpack(ARGV, 3)) end
  redis.call('SET', KEYS[2], ARGV[1])
  return 1`;

/** Keys: the registers and perhaps a folder's index. Arguments: a name, its new value and, unless it is new, the old. */
export const SWAP = `
  if (redis.call('HGET', KEYS[1], ARGV[1]) or nil) ~= ARGV[3] then return 0 end
  if KEYS[2] then redis.call('SADD', KEYS[2], ARGV[1]:match('/(.*)')) end
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
  return 1`;
