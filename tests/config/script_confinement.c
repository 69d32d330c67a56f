#include <stdio.h>

#include "core/base/array.h"
#include "tests/config/script_support.h"

#define KEEPS_NOTHING "keeps nothing between calls"

TEST(constants_tables_and_helpers_of_the_top_level_work)
{
    CU_ASSERT(script_gives("local by_queue = {batch = {weight = 2}}\n"
                           "SQUARES = {} for i = 1, 5 do SQUARES[i] = i * i end\n"
                           "local nan = 0/0\n"
                           "local function scaled(k) return function(x) return k * x end end\n"
                           "local twice = scaled(2)\n"
                           "by_queue.self = by_queue\n" PRIORITY(
                               "assert(nan ~= nan and by_queue.debug == nil)\n"
                               "return twice(by_queue.self[job.queue].weight) + "
                               "SQUARES[job.nodes] + #SQUARES + math.max(table.unpack(SQUARES))"),
                           4 + 9 + 5 + 25));
}

TEST(a_call_may_change_what_it_made)
{
    CU_ASSERT(script_gives(PRIORITY("local list, n = {}, 0\n"
                                    "local function add(x) n = n + 1 table.insert(list, 1, x) end\n"
                                    "add(5) add(7) add(9) table.remove(list, 2)\n"
                                    "return n * 100 + list[1] * 10 + list[2]"),
                           395));
}

TEST(no_write_reaches_the_next_call)
{
    static const char *const writes[] = {
        "count = 1",       "total = total + 1", "n = n + 1",
        "n = nil",         "t.x = 1",           "t[1] = 5",
        "t[1] = nil",      "t.inner.x = 1",     "table.insert(t, 1)",
        "table.remove(t)", "table.sort(t)",     "math.pi = 3",
        "string.x = 1",    "priority = nil",    "job.cores = 1",
        "n = job",         "_ENV = {}",         "_ENV.x = 1",
        "hidden().x = 1",
    };
    for (size_t at = 0; at < TQ_COUNT_OF(writes); at++) {
        char source[300];
        snprintf(
            source, sizeof source,
            "local n, t = 0, {2, 1, inner = {}} total = 0\n"
            "do local own = {} function hidden() return own end end\n" PRIORITY("\n%s\nreturn 1"),
            writes[at]);
        CU_ASSERT(script_fails(source, 4, KEEPS_NOTHING));
    }
    CU_ASSERT(
        script_fails("local function counter() local n = 0 return function()\nn = n + 1\n"
                     "return n end end\nlocal all = {counter()}\n" PRIORITY("return all[1]()"),
                     2, "cannot set \"n\""));
}

TEST(writes_that_are_not_reported_are_forgotten)
{
    CU_ASSERT(script_gives("local n = 1\n" PRIORITY("local was = math.type(n) n = 1.0\n"
                                                    "return was == 'integer' and 1 or 2"),
                           1));
    CU_ASSERT(script_fails("local n = 0\n" PRIORITY("n = n + 1 error('call ' .. n)"), 2, "call 1"));
    CU_ASSERT(script_gives(
        "local t = {a = 1, b = 2} local step = pairs(t)\n" PRIORITY("return select(2, step(t))"),
        1));
    CU_ASSERT(script_gives(
        "local t = {} string.t = t string = nil\n" PRIORITY("return ('ab'):len()"), 2));
}

TEST(only_the_listed_functions_exist)
{
    static const char *const names[] = {
        "io",
        "os",
        "load",
        "loadfile",
        "dofile",
        "require",
        "package",
        "debug",
        "print",
        "warn",
        "collectgarbage",
        "pcall",
        "xpcall",
        "coroutine",
        "setmetatable",
        "getmetatable",
        "rawset",
        "rawget",
        "next",
        "utf8",
        "_G",
        "math.random",
        "math.randomseed",
        "string.rep",
        "('').rep",
        "string.format",
        "('').dump",
        "string.gsub",
        "string.gmatch",
        "table.move",
        "table.concat",
    };
    for (size_t at = 0; at < TQ_COUNT_OF(names); at++) {
        char source[100];
        snprintf(source, sizeof source, "\nlocal x = %s", names[at]);
        CU_ASSERT(script_fails(source, 2, "is not defined"));
    }
    CU_ASSERT(script_fails(PRIORITY("return #tostring({})"), 1, "got table"));
    CU_ASSERT(script_fails(PRIORITY("return #tostring(job)"), 1, "got job"));
    CU_ASSERT(script_fails(PRIORITY("local x <close> = job"), 1, "non-closable"));
}

TEST(pairs_goes_in_the_order_of_the_keys)
{
    CU_ASSERT(script_gives(
        "local function keys(t) local all = '' for k in pairs(t) do all = all .. k end return all "
        "end\n"
        "local top = {z = 1, b = 1, [10] = 1, [-1] = 1, ab = 1, 1}\n" PRIORITY(
            "assert(keys(top) == '-1110abbz' and keys({}) == '' and keys({q = 1, p = 1}) == 'pq')\n"
            "local own, seen = {a = 1, b = 2, c = 4}, 0\n"
            "for k, v in pairs(own) do own.b = nil seen = seen + v end return seen"),
        5));
    CU_ASSERT(script_fails("for k in pairs({[{}] = 1}) do end", 1, "numbers or strings"));
}

TEST(sort_agrees_with_taking_each_key_in_turn)
{
    CU_ASSERT(script_gives(
        PRIORITY(
            "local checked = 0\n"
            "for count = 0, 40 do\n"
            "  local given, list, keys = {}, {}, {}\n"
            "  for i = 1, count do\n"
            "    given[i] = {key = i * i * count % 7} list[i] = given[i] keys[i] = given[i].key\n"
            "  end\n"
            "  table.sort(list, function(a, b) return a.key < b.key end) table.sort(keys)\n"
            "  local at = 0\n"
            "  for key = 0, 6 do for _, item in ipairs(given) do\n"
            "    if item.key == key then at = at + 1 assert(list[at] == item and keys[at] == key) "
            "end\n"
            "  end end\n"
            "  checked = checked + at\n"
            "end return checked"),
        820));
}

TEST(everyday_patterns_are_affordable)
{
    CU_ASSERT(script_gives(
        PRIORITY(
            "local name = 'Course_2024-group.student0042'\n"
            "assert(name:match('^[A-Za-z0-9_]+%-[%w.]+$') and not name:find('x.*y', 1, true))\n"
            "return tonumber(name:match('(%a+)%.%a+(%d+)$') and name:match('%d+$'))"),
        42));
}

#define LONG_TEXT "local s = 'a' for i = 1, 9 do s = s .. s end "

TEST(a_call_that_would_not_end_soon_is_stopped)
{
    static const char *const loops[] = {
        "while true do end",
        "::again:: goto again",
        "local function f() return f() end f()",
        LONG_TEXT "s:find('.-.-.-.-.-.-b')",
        LONG_TEXT "s:match('%b[a.-.-.-.-.-.-b]')",
        LONG_TEXT "s:match('[]].-.-.-.-.-.-b]')",
        "local t = {} while true do table.insert(t, 1, 0) end",
        "local t = {} for i = 1, 9999 do t[i] = i end while true do t[#t + 1] = table.remove(t, 1) "
        "end",
        "local t = {} for i = 1, 9999 do t[i] = i end while true do table.sort(t) end",
        "local t = {} for i = 1, 9999 do t[-i] = i end while true do pairs(t) end",
    };
    for (size_t at = 0; at < TQ_COUNT_OF(loops); at++) {
        char source[300];
        snprintf(source, sizeof source, PRIORITY("\n%s\n"), loops[at]);
        CU_ASSERT(script_fails(source, 2, "one call may run at most 1 million instructions"));
    }
    CU_ASSERT(script_fails("\nwhile true do end", 2, "the top level may run at most 10 million"));
    CU_ASSERT(script_fails("\nlocal function f(...) return f(1, ...) end f()", 2, "250 values"));
    CU_ASSERT(script_fails("\ntable.unpack({}, 1, 1e5)", 2, "250 values"));
    CU_ASSERT(script_fails("local function f() table.sort({1, 2}, f) end f()", 1, "overflow"));
}

#define HOARD                                                                                      \
    "local t = {} while true do t = {t, 1, 2, 3, 4, 5, 6, 7, 8, [0] = 1, a = 1, b = 1, c = 1, d "  \
    "= 1} end"

TEST(a_script_that_hoards_memory_is_stopped)
{
    CU_ASSERT(script_fails(PRIORITY("\n" HOARD "\n"), 2, "one call may allocate at most 16 MiB"));
    CU_ASSERT(script_fails("\n" HOARD, 2, "the top level may allocate at most 128 MiB"));
    CU_ASSERT(
        script_fails(PRIORITY("\nlocal function f() return 1 + f() end f()\n"), 2, "stopped"));
    CU_ASSERT(script_fails(PRIORITY("local s = 'x'\nwhile true do s = s .. s end\n"), 2, "1 KiB"));
    char literal[2000];
    snprintf(literal, sizeof literal, "\r\n\nlocal s = '%1500s'\n\n", "");
    CU_ASSERT(script_fails(literal, 3, "1 KiB"));
    CU_ASSERT(script_fails(
        "all = {} for i = 1, 2000 do all[i] = function() return i end end\n" PRIORITY("return 1"),
        1, "at most 1000 variables"));
}

TEST(a_script_may_share_many_variables)
{
    CU_ASSERT(
        script_gives("all = {} for i = 1, 999 do all[i] = function() return i end end\n" PRIORITY(
                         "return all[999]()"),
                     999));
}

TEST(each_call_has_the_whole_of_its_limits)
{
    CU_ASSERT(
        script_gives(PRIORITY("local n = 0 for i = 1, 450000 do n = n + 1 end return n"), 450000));
    CU_ASSERT(script_gives(PRIORITY("for i = 1, 1e5 do local t = {i, i, i} end return 1"), 1));
}

TEST(tables_of_the_top_level_may_be_nested_to_any_depth)
{
    CU_ASSERT(script_fails(
        "local last = {} chain = last for i = 1, 50000 do chain = {chain} end\n" PRIORITY(
            "local t = chain while t[1] do t = t[1] end t.x = 1"),
        2, KEEPS_NOTHING));
}
