#include "core/fairshare.h"

#include "core/base/units.h"

#define GIB_MIB 1024

double tq_billing_rate(const struct tq_fairshare_settings *settings,
                       const struct tq_resources *held)
{
    /* Each amount in 1,024,000ths of its unit, so that only the last division rounds. */
    static const double scales[TQ_RESOURCE_COUNT] = { [TQ_MILLICORES] = GIB_MIB,
                                                      [TQ_MEMORY_MIB] = TQ_MILLI,
                                                      [TQ_DISK_MIB] = TQ_MILLI,
                                                      [TQ_MILLIGPUS] = GIB_MIB };
    double bill = 0;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        double term = (double)settings->billing.of[r] * (double)held->of[r] * scales[r];
        if (!settings->bills_largest)
            bill += term;
        else if (term > bill)
            bill = term;
    }
    return bill / (double)(TQ_MILLI * TQ_MILLI * GIB_MIB);
}
