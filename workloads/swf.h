/* The Standard Workload Format, version 2.2, of the Parallel Workloads Archive. */
#ifndef TQ_WORKLOADS_SWF_H
#define TQ_WORKLOADS_SWF_H

enum tq_swf_field {
    TQ_SWF_JOB,
    TQ_SWF_SUBMIT,
    TQ_SWF_WAIT,
    TQ_SWF_RUN_TIME,
    TQ_SWF_ALLOCATED_PROCESSORS,
    TQ_SWF_CPU_TIME,
    TQ_SWF_USED_MEMORY, /* KiB a processor */
    TQ_SWF_REQUESTED_PROCESSORS,
    TQ_SWF_REQUESTED_TIME,
    TQ_SWF_REQUESTED_MEMORY, /* KiB a processor */
    TQ_SWF_STATUS,
    TQ_SWF_USER,
    TQ_SWF_GROUP,
    TQ_SWF_EXECUTABLE,
    TQ_SWF_QUEUE,
    TQ_SWF_PARTITION,
    TQ_SWF_PRECEDING_JOB,
    TQ_SWF_THINK_TIME,
    TQ_SWF_FIELD_COUNT
};

enum tq_swf_status {
    TQ_SWF_FAILED,
    TQ_SWF_COMPLETED,
    TQ_SWF_PART_TO_BE_CONTINUED,
    TQ_SWF_LAST_PART_COMPLETED,
    TQ_SWF_LAST_PART_FAILED,
    TQ_SWF_CANCELLED,
    TQ_SWF_STATUS_COUNT
};

/* In any field. */
#define TQ_SWF_UNKNOWN (-1)

/* The most that we keep as a number, so that it fits in 63 bits in thousandths. */
#define TQ_SWF_MAX_DIGITS 15
#define TQ_SWF_LARGEST_NUMBER 999999999999999

#define TQ_KIB_PER_MIB 1024

#endif
