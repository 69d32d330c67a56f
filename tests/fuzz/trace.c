/* Parts: a trace; its --map; its --columns. It is written in each format, and replayed with a site
 * or, if its size is odd, without. */
#include "tests/fuzz/fuzz.h"
#include "workloads/read.h"
#include "workloads/write.h"

static const char *unless_empty(struct fuzz_part part)
{
    return part.size ? part.text : NULL;
}

static void read_trace(const struct fuzz_part *parts)
{
    struct tq_error err;
    struct tq_read_options options = { .map = unless_empty(parts[1]),
                                       .columns = unless_empty(parts[2]) };
    struct tq_trace *trace = tq_trace_read(fuzz_file("trace", parts[0]), &options, &err);
    if (!trace)
        return;
    (void)tq_trace_write_csv(trace, fuzz_sink(), &err);
    (void)tq_trace_write_swf(trace, fuzz_sink(), &err);
    (void)tq_trace_write_yaml(trace, fuzz_sink(), &err);
    struct tq_config *config = parts[0].size % 2
                                   ? tq_config_load(&(struct tq_config_sources){ 0 }, &err)
                                   : fuzz_usual_site();
    fuzz_require(config, &err);
    fuzz_replay(trace, config);
    tq_config_destroy(config);
    tq_trace_destroy(trace);
}

int fuzz_trace(const uint8_t *bytes, size_t size)
{
    return fuzz_confined(bytes, size, read_trace);
}
