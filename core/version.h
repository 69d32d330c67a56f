#ifndef TQ_CORE_VERSION_H
#define TQ_CORE_VERSION_H

#define TQ_VERSION "0.1.0"

#endif
