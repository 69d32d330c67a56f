#include "live/child_queue.h"

#include <errno.h>
#include <sys/wait.h>

#define MOST_LEFT_BEHIND 100

static void on_closed(uv_handle_t *timer)
{
    struct tq_queued_child *child = timer->data;
    child->ops->destroy(child);
}

static void leave(struct tq_queued_child *child)
{
    TAILQ_REMOVE(&child->queue->running, child, link);
    child->queue->running_count--;
    tq_process_watch_destroy(child->watch);
    uv_close((uv_handle_t *)&child->timer, on_closed);
}

static struct tq_queued_child *take_next(struct tq_child_queue *queue)
{
    struct tq_queued_child *child = TAILQ_FIRST(&queue->waiting);
    TAILQ_REMOVE(&queue->waiting, child, link);
    TAILQ_INSERT_TAIL(&queue->running, child, link);
    queue->waiting_count--;
    queue->running_count++;
    uv_timer_init(queue->loop, &child->timer);
    child->timer.data = child;
    return child;
}

static void on_begin(uv_timer_t *timer);

static void fill(struct tq_child_queue *queue)
{
    while (queue->waiting_count && queue->running_count < queue->width)
        uv_timer_start(&take_next(queue)->timer, on_begin, 0, 0);
}

static void on_gone(void *self, int status)
{
    struct tq_queued_child *child = self;
    child->watch = NULL;
    leave(child);
    fill(child->queue);
    child->ops->ended(child, status);
}

/* It may have yet to make its session. */
static void kill_all_of(const struct tq_queued_child *child)
{
    kill(child->pid, SIGKILL);
    kill(-child->pid, SIGKILL);
}

static void kill_and_reap(const struct tq_queued_child *child)
{
    kill_all_of(child);
    waitpid(child->pid, NULL, 0);
}

static void on_limit(uv_timer_t *timer)
{
    struct tq_queued_child *child = timer->data;
    child->is_overdue = true;
    kill_all_of(child);
}

/* Returns 0, or an errno. */
static int watch(struct tq_queued_child *child)
{
    uv_loop_t *loop = child->queue->loop;
    if (!(child->watch = tq_process_watch_create(loop, child->pid, on_gone, child))) {
        int cause = errno;
        kill_and_reap(child);
        return cause;
    }
    uv_update_time(loop);
    uv_timer_start(&child->timer, on_limit, (uint64_t)child->limit_ms, 0);
    return 0;
}

static void on_begin(uv_timer_t *timer)
{
    struct tq_queued_child *child = timer->data;
    int cause = child->ops->spawn(child);
    if (!cause && !(cause = watch(child)))
        return;
    leave(child);
    fill(child->queue);
    child->ops->did_not_start(child, cause);
}

void tq_child_queue_init(struct tq_child_queue *queue, uv_loop_t *loop, size_t width)
{
    *queue = (struct tq_child_queue){ .loop = loop, .width = width };
    TAILQ_INIT(&queue->running);
    TAILQ_INIT(&queue->waiting);
}

void tq_child_queue_add(struct tq_child_queue *queue, struct tq_queued_child *child)
{
    child->queue = queue;
    TAILQ_INSERT_TAIL(&queue->waiting, child, link);
    queue->waiting_count++;
    fill(queue);
}

size_t tq_child_queue_close(struct tq_child_queue *queue)
{
    size_t started = 0, lost = 0;
    while (queue->waiting_count)
        (void)take_next(queue);
    for (struct tq_queued_child *child; (child = TAILQ_FIRST(&queue->running)); leave(child)) {
        if (child->outlives_server && !child->pid)
            lost += started++ >= MOST_LEFT_BEHIND || child->ops->spawn(child) != 0;
        else if (!child->outlives_server && child->pid)
            kill_and_reap(child);
    }
    return lost;
}
