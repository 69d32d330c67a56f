# How the sources are compiled, and what they are linked with.

# Runs a command when its variable is first used, so that `make deps all` asks the compiler and
# pkg-config only once they are there.
once = $(eval $1 := $(shell $2))$($1)

# The flags, if the compiler takes them.
if_known = $(call once,$1,$(CC) -Werror $2 -E - </dev/null >/dev/null 2>&1 && echo $2)
# Fat objects keep libtwinq.a usable without link-time optimisation.
LTO = $(call if_known,LTO,-flto=auto -ffat-lto-objects)
# A step goes through many small functions, of which gcc would otherwise inline few.
INLINING = $(call if_known,INLINING,-falign-functions=64 --param max-inline-insns-auto=100 \
                                    --param inline-unit-growth=80)
# gcc would clear and copy small records with string instructions, which are slow to start.
SMALL_COPIES := vector_loop:512:noalign,libcall:-1:noalign
COPYING = $(call if_known,COPYING,-mmemset-strategy=$(SMALL_COPIES) -mmemcpy-strategy=$(SMALL_COPIES))
DEBUG_INFO ?= -g
CFLAGS ?= -O3 $(DEBUG_INFO) -DNDEBUG $(LTO) $(INLINING) $(COPYING)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
CHECKED_SPEED = -O1
ASAN_BY_CALLS = $(call if_known,ASAN_BY_CALLS,--param asan-instrumentation-with-call-threshold=0)
SANITIZE = $(CHECKED_SPEED) $(DEBUG_INFO) -fsanitize=address,undefined -fno-sanitize-recover=all \
           -fno-omit-frame-pointer $(CHECKED_FLAGS)
# Tests start these programs thousands of times, and relocating the sanitizers' tables is slow.
LINK_CHECKED = $(CC) $(SANITIZE) -no-pie $(LDFLAGS)

# No replay spends its time in these, so they are not optimised a second time when twinq is linked.
COLD_SOURCES := $(filter cli/% live/%,$(SOURCES)) \
    $(wildcard $(patsubst %,config/%.c,*_section slurm_* maui_* torque_* export* draft*) \
               $(patsubst %,experiments/*_%.c,json text page words tables report charts))
$(call release,$(COLD_SOURCES)): LTO :=
# Nor does a test, in these or in most tests' own code. This builds the same checks sooner.
$(call checked,$(COLD_SOURCES) $(filter-out tests/core/% tests/policies/%,$(TEST_SOURCES))): \
    CHECKED_SPEED = -Og $(ASAN_BY_CALLS)

PACKAGES := yaml-0.1 jansson expat gsl zlib nettle lua5.4 libuv sqlite3 hwloc libmicrohttpd
HDF5 = $(call once,HDF5,pkg-config --exists hdf5-serial && echo hdf5-serial || echo hdf5)
HDF5_ARCHIVE = $(wildcard $(patsubst -L%,%/libhdf5.a,$(shell pkg-config --libs-only-L $(HDF5))))
# The shared HDF5 loads 35 libraries, which takes as long as replaying a small log.
HDF5_LIBS = $(if $(HDF5_ARCHIVE),$(HDF5_ARCHIVE) -lsz -ldl,$(shell pkg-config --libs $(HDF5)))
# Each program loads only the libraries that it uses.
LIBS = -Wl,--as-needed $(HDF5_LIBS) $(shell pkg-config --libs $(PACKAGES)) -lcsv -lm
PACKAGE_FLAGS = $(call once,PACKAGE_FLAGS,pkg-config --cflags $(PACKAGES) $(HDF5))
# Fused arithmetic would make results depend on the compiler and the processor.
LANGUAGE = -std=c11 -D_GNU_SOURCE -ffp-contract=off -I. $(PACKAGE_FLAGS:-I%=-isystem %) $(CPPFLAGS)
