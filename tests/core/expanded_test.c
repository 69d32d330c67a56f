/* The core against its expanded twin. TWINQ_TEST_SEEDS sets how many histories. */
#include "tests/core/expanded.h"
#include "tests/support/test.h"

TEST(heads_keeping_parking_and_victims_match_the_expanded_twin)
{
    struct expanded_tally tally = { 0 };
    play_seeds(play_expanded, &tally, 1000);
    for (enum expanded_sight sight = 0; sight < EXPANDED_SIGHT_COUNT; sight++)
        CU_ASSERT(tally.saw[sight] > 0);
    CU_ASSERT(tally.excused * 50 < tally.played);
}
