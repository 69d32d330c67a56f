#include "config/script_sandbox.h"

#include <stdlib.h>
#include <string.h>

#include "config/script_source.h"

/* Lua starts its messages with this and a line. */
#define CHUNK "script"
/* Prime, so that the checks do not keep falling on the same instruction of a loop. */
#define STEPS_BETWEEN_CHECKS 997
/* One instruction compares or joins whole texts, so they are kept short. The rest is Lua's header.
 */
#define MAX_TEXT_BYTES (1024 + 32)
#define LEAST_GARBAGE_BYTES ((size_t)64 << 10)

#define DIGITS_OF(number) #number
#define AN_ITEM(number, unit) ", and " DIGITS_OF(number) unit " for each task or job that it lists"

static struct tq_sandbox **sandbox_of(lua_State *lua)
{
    return lua_getextraspace(lua);
}

static bool may_allocate(struct tq_sandbox *box, size_t bytes, bool is_text)
{
    if (is_text && bytes > MAX_TEXT_BYTES && !box->takes_long_text) {
        box->shortage = TQ_SHORT_OF_ROOM_FOR_TEXT;
        return false;
    }
    if (bytes > box->bytes_left) {
        box->shortage = TQ_SHORT_OF_ALLOWED_MEMORY;
        return false;
    }
    box->shortage = TQ_SHORT_OF_SYSTEM_MEMORY;
    box->bytes_left -= bytes;
    box->bytes_to_collection -= bytes < box->bytes_to_collection ? bytes : box->bytes_to_collection;
    return true;
}

/* For a new block, Lua gives the kind of object in place of the old size. */
static void *allocate(void *self, void *block, size_t old_size, size_t size)
{
    struct tq_sandbox *box = self;
    if (size == 0) {
        free(block);
        return NULL;
    }
    size_t held = block ? old_size : 0;
    if (box->limits && size > held &&
        !may_allocate(box, size - held, !block && old_size == LUA_TSTRING))
        return NULL;
    return realloc(block, size);
}

int tq_sandbox_open(struct tq_sandbox *box, struct tq_error *err)
{
    box->lua = lua_newstate(allocate, box);
    if (!box->lua)
        return tq_out_of_memory(err);
    *sandbox_of(box->lua) = box;
    lua_gc(box->lua, LUA_GCSTOP);
    return 0;
}

void tq_sandbox_close(struct tq_sandbox *box)
{
    if (box->lua)
        lua_close(box->lua);
}

void tq_sandbox_charge(lua_State *lua, double steps)
{
    struct tq_sandbox *box = *sandbox_of(lua);
    if (steps > (double)box->steps_left)
        luaL_error(lua, "stopped: %s may run at most %d million instructions%s",
                   box->limits->subject, box->limits->million_steps,
                   box->is_extended ? AN_ITEM(TQ_STEPS_AN_ITEM, "") : "");
    box->steps_left -= (int64_t)steps;
}

void *tq_sandbox_host(lua_State *lua)
{
    return (*sandbox_of(lua))->host;
}

void tq_sandbox_extend(lua_State *lua, size_t item_count)
{
    struct tq_sandbox *box = *sandbox_of(lua);
    box->is_extended = true;
    box->steps_left += (int64_t)item_count * TQ_STEPS_AN_ITEM;
    box->bytes_left += item_count * TQ_KIB_AN_ITEM << 10;
}

void tq_sandbox_push_text(lua_State *lua, const char *text)
{
    struct tq_sandbox *box = *sandbox_of(lua);
    box->takes_long_text = true;
    lua_pushstring(lua, text);
    box->takes_long_text = false;
}

unsigned long tq_sandbox_line(lua_State *lua)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0)
            return (unsigned long)frame.currentline;
    return 0;
}

static void on_hook(lua_State *lua, lua_Debug *frame)
{
    struct tq_sandbox *box = *sandbox_of(lua);
    if (frame->event != LUA_HOOKCOUNT) {
        box->watch(box->watcher, tq_sandbox_line(lua));
        return;
    }
    tq_sandbox_charge(lua, STEPS_BETWEEN_CHECKS);
    if (lua_getlocal(lua, frame, -(TQ_MAX_SCRIPT_VALUES + 1)))
        luaL_error(lua, "stopped: ... may hold at most %d values", TQ_MAX_SCRIPT_VALUES);
}

static int explain_shortage(const struct tq_sandbox *box, unsigned long line, struct tq_error *err)
{
    if (box->shortage == TQ_SHORT_OF_ROOM_FOR_TEXT)
        return tq_bad_input_at(err, NULL, line,
                               "stopped: a string may take at most 1 KiB of memory");
    if (box->shortage == TQ_SHORT_OF_ALLOWED_MEMORY)
        return tq_bad_input_at(err, NULL, line,
                               "stopped: %s may allocate at most %d MiB of memory%s",
                               box->limits->subject, box->limits->allocated_mib,
                               box->is_extended ? AN_ITEM(TQ_KIB_AN_ITEM, " KiB") : "");
    return tq_out_of_memory(err);
}

static const char *hint_for(const char *syntax_error)
{
    if (strstr(syntax_error, "near '<\\"))
        return "; is that a curly quote or a no-break space?";
    return strstr(syntax_error, "near '!'") ? "; Lua writes != as ~=, and ! as not" : "";
}

/* `line` is for a message that has none. */
static int explain(const struct tq_sandbox *box, int status, unsigned long line,
                   struct tq_error *err)
{
    if (status == LUA_ERRMEM)
        return explain_shortage(box, line, err);
    if (lua_type(box->lua, -1) != LUA_TSTRING)
        return tq_bad_input_at(err, NULL, line, "the script raised an error that is not a string");
    const char *message = lua_tostring(box->lua, -1);
    if (strncmp(message, CHUNK ":", sizeof CHUNK) == 0) {
        char *rest;
        unsigned long own_line = strtoul(message + sizeof CHUNK, &rest, 10);
        if (strncmp(rest, ": ", 2) == 0) {
            /* In a hook, Lua names the line of the caller. */
            line = status == LUA_ERRSYNTAX ? own_line : line;
            message = rest + 2;
        }
    }
    return tq_bad_input_at(err, NULL, line, "%s%s", message,
                           status == LUA_ERRSYNTAX ? hint_for(message) : "");
}

static void begin(struct tq_sandbox *box, const struct tq_sandbox_limits *limits)
{
    box->limits = limits;
    box->is_extended = box->takes_long_text = false;
    box->steps_left = limits->million_steps * INT64_C(1000000);
    box->bytes_left = (size_t)limits->allocated_mib << 20;
}

static void finish(struct tq_sandbox *box)
{
    box->limits = NULL;
    if (box->bytes_to_collection > 0)
        return;
    lua_gc(box->lua, LUA_GCCOLLECT);
    box->bytes_to_collection = ((size_t)lua_gc(box->lua, LUA_GCCOUNT) << 10) + LEAST_GARBAGE_BYTES;
}

struct source_reader {
    const char *rest;
    unsigned long line;
};

/* A line at a time, since Lua does not say where it ran out of memory. */
static const char *read_line(lua_State *lua, void *self, size_t *size)
{
    (void)lua;
    struct source_reader *reader = self;
    const char *line = reader->rest;
    *size = tq_script_line_length(line);
    reader->rest += *size;
    reader->line += *size > 0;
    return line;
}

int tq_sandbox_compile(struct tq_sandbox *box, const char *source,
                       const struct tq_sandbox_limits *limits, struct tq_error *err)
{
    struct source_reader reader = { .rest = source };
    begin(box, limits);
    int status = lua_load(box->lua, read_line, &reader, "=" CHUNK, "t");
    if (status != LUA_OK)
        status = explain(box, status, reader.line, err);
    finish(box);
    return status;
}

/* A thread that fails keeps its frames, so even a lack of memory can be given a line. */
static int create_thread(lua_State *lua)
{
    struct tq_sandbox *box = *sandbox_of(lua);
    lua_State *thread = lua_newthread(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, box);
    box->thread = thread;
    return 0;
}

static bool has_thread(struct tq_sandbox *box)
{
    if (box->thread)
        return true;
    lua_pushcfunction(box->lua, create_thread);
    return lua_pcall(box->lua, 0, 0, 0) == LUA_OK;
}

int tq_sandbox_run(struct tq_sandbox *box, int argument_count,
                   const struct tq_sandbox_limits *limits, struct tq_error *err)
{
    int result_count;
    if (!has_thread(box))
        return tq_out_of_memory(err);
    lua_State *thread = box->thread;
    lua_xmove(box->lua, thread, argument_count + 1);
    lua_sethook(thread, on_hook, LUA_MASKCOUNT | (box->watch ? LUA_MASKLINE | LUA_MASKRET : 0),
                STEPS_BETWEEN_CHECKS);
    begin(box, limits);
    int status = lua_resume(thread, NULL, argument_count, &result_count);
    if (status == LUA_OK) {
        lua_settop(thread, 1);
        lua_xmove(thread, box->lua, 1);
    } else {
        lua_xmove(thread, box->lua, 1);
        status = explain(box, status, tq_sandbox_line(thread), err);
        /* Not reset, since after an error in its hook a thread would run unchecked. */
        box->thread = NULL;
    }
    finish(box);
    return status;
}
