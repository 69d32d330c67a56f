#include "config/job_order.h"

#include <stdlib.h>
#include <string.h>

#include "config/vocabulary.h"

#define NAMES_COMPARED 10000

int tq_job_take_room(size_t *room, size_t size, const struct tq_value *source, struct tq_error *err)
{
    if (size > *room)
        return tq_bad_value(err, source,
                            "with their defaults, includes and dependencies written out, the "
                            "tasks of a file may take at most 512 MiB");
    *room -= size;
    return 0;
}

bool tq_task_names_init(struct tq_task_names *names, const struct tq_task_spec *tasks, size_t count)
{
    *names = (struct tq_task_names){ .first = calloc(count, sizeof *names->first),
                                     .next = calloc(count, sizeof *names->next) };
    if (!names->first || !names->next)
        return false;
    for (size_t task = count; task-- > 0;) {
        if (!tasks[task].name)
            continue;
        size_t name = tq_names_add(&names->names, tasks[task].name);
        if (name == TQ_NO_NAME)
            return false;
        names->next[task] = names->first[name];
        names->first[name] = task;
    }
    return true;
}

void tq_task_names_free(struct tq_task_names *names)
{
    tq_names_free(&names->names);
    free(names->first);
    free(names->next);
}

/* What the task in hand already waits for, of one other. */
struct mark {
    size_t by; /* one more than the task */
    unsigned kinds;
};

struct orderer {
    struct tq_error *err;
    const struct tq_task_spec *tasks;
    size_t count, *room;
    struct tq_task_names names;
    struct mark *marks;
    size_t task; /* in hand */
    const struct tq_value *source;
    TQ_ARRAY(struct tq_dependency) after;
    TQ_ARRAY(char) name;
};

static int wait_for(struct orderer *orderer, size_t other, enum tq_after kind)
{
    if (tq_job_take_room(orderer->room, sizeof *orderer->after.items, orderer->source,
                         orderer->err) < 0)
        return -1;
    struct mark *mark = &orderer->marks[other];
    if (mark->by != orderer->task + 1)
        *mark = (struct mark){ orderer->task + 1, 0 };
    if (mark->kinds & 1U << kind)
        return 1;
    mark->kinds |= 1U << kind;
    return TQ_PUSH(orderer->after, (struct tq_dependency){ .on = other, .kind = kind })
               ? 1
               : tq_out_of_memory(orderer->err);
}

/* A task that shares the name does not wait for itself. */
static int wait_for_all(struct orderer *orderer, size_t first, enum tq_after kind)
{
    const size_t *next = orderer->names.next;
    size_t other = first;
    do {
        if ((other != orderer->task || !next[first]) && wait_for(orderer, other, kind) < 0)
            return -1;
    } while ((other = next[other]));
    return 1;
}

static int refuse_name(const struct orderer *orderer, const char *name, bool is_number)
{
    if (is_number)
        return tq_bad_value(orderer->err, orderer->source,
                            "after: there is no task %.64s; they are numbered from 1 to %zu", name,
                            orderer->count);
    struct tq_nearest_word nearest = { 0 };
    for (size_t task = 0; task < orderer->count && task < NAMES_COMPARED; task++)
        if (orderer->tasks[task].name && task != orderer->task)
            tq_consider_word(&nearest, orderer->tasks[task].name, name);
    if (nearest.is_close)
        return tq_bad_value(orderer->err, orderer->source,
                            "after: the job has no task \"%.64s\"; did you mean \"%.64s\"?", name,
                            nearest.word);
    return tq_bad_value(orderer->err, orderer->source, "after: the job has no task \"%.64s\"",
                        name);
}

static int link_task(void *self, enum tq_after kind, const char *text, size_t length, bool last_try)
{
    struct orderer *orderer = self;
    if (!TQ_RESERVE(orderer->name, length + 1))
        return tq_out_of_memory(orderer->err);
    char *name = memcpy(orderer->name.items, text, length);
    name[length] = '\0';
    size_t known = tq_names_find(&orderer->names.names, name);
    if (known != TQ_NO_NAME)
        return wait_for_all(orderer, orderer->names.first[known], kind);
    int64_t number;
    bool is_number = tq_parse_integer(name, length, &number);
    if (is_number && number >= 1 && (uint64_t)number <= orderer->count)
        return wait_for(orderer, (size_t)number - 1, kind);
    return last_try ? refuse_name(orderer, name, is_number) : 0;
}

static int visit_name(void *self, enum tq_after kind, const char *name,
                      const struct tq_value *source)
{
    struct orderer *orderer = self;
    orderer->source = source;
    if (tq_job_take_room(orderer->room, strlen(name), source, orderer->err) < 0)
        return -1;
    return tq_after_link(name, kind, link_task, orderer);
}

static int order_task(struct orderer *orderer, struct tq_job_tree_reader *reader,
                      const struct tq_value *after, struct tq_task_spec *task,
                      struct tq_arena *arena)
{
    orderer->after.count = 0;
    if (tq_job_tree_visit_after(reader, after, visit_name, orderer) < 0)
        return -1;
    task->after_count = orderer->after.count;
    task->after =
        tq_arena_copy(arena, orderer->after.items, task->after_count * sizeof *task->after);
    return task->after ? 0 : tq_out_of_memory(orderer->err);
}

int tq_job_order_tasks(struct tq_job_tree_reader *reader, struct tq_task_spec *tasks,
                       const struct tq_value *const *afters, size_t count, struct tq_arena *arena,
                       size_t *room)
{
    struct orderer orderer = { .err = reader->err, .tasks = tasks, .count = count };
    while (orderer.task < count && !afters[orderer.task])
        orderer.task++;
    if (orderer.task == count)
        return 0;
    orderer.room = room;
    orderer.marks = calloc(count, sizeof *orderer.marks);
    int status = orderer.marks && tq_task_names_init(&orderer.names, tasks, count)
                     ? 0
                     : tq_out_of_memory(reader->err);
    for (; status == 0 && orderer.task < count; orderer.task++)
        if (afters[orderer.task])
            status =
                order_task(&orderer, reader, afters[orderer.task], &tasks[orderer.task], arena);
    tq_task_names_free(&orderer.names);
    free(orderer.marks);
    free(orderer.after.items);
    free(orderer.name.items);
    return status;
}
