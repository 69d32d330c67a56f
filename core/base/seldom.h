/* Marks a condition that holds only for a feature which many sites leave off. The compiler then
 * lays out the code without it as one straight run, which the processor gets through faster. */
#ifndef TQ_CORE_BASE_SELDOM_H
#define TQ_CORE_BASE_SELDOM_H

#define TQ_SELDOM(condition) __builtin_expect(!!(condition), 0)

#endif
