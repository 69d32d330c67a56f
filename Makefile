# What twinq is made of. The rules that build, test, lint and install it are in make/.

PREFIX ?= /usr/local
BUILD ?= build
# Debian's h5py belongs to the system's Python, which need not be the first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

LIBRARY_SOURCES := $(wildcard core/*.c core/base/*.c policies/*.c)
TOOL_SOURCES := $(wildcard config/*.c workloads/*.c sim/*.c analysis/*.c experiments/*.c)
LIVE_SOURCES := $(filter-out %/main.c,$(wildcard live/*.c live/*/*.c))
CLI_SOURCES := $(wildcard cli/*.c)
# The programs of libexec/twinq, each with the sources that are its alone.
SOURCES_OF_server := $(wildcard cli/server/*.c) cli/errors.c cli/live_client.c cli/site_options.c
SOURCES_OF_launch := live/launcher/main.c
SOURCES_OF_batch := live/batch/main.c
SOURCES_OF_pbs := live/pbs/main.c
SOURCES_OF_maui := live/maui/main.c
SOURCES_OF_vnode := live/vnode/main.c
SOURCES_OF_web := live/web/main.c
PROGRAMS := server launch batch pbs maui vnode web
PBS_COMMANDS := qsub qalter qstat qselect qdel qhold qrls qsig qrerun pbsnodes
MAUI_COMMANDS := showq showbf showstart checkjob diagnose
REMOTE_COMMANDS := $(addprefix remote/,twinq jobvis $(PBS_COMMANDS) $(MAUI_COMMANDS))
LIBEXEC := $(addprefix libexec/twinq/,$(PROGRAMS:%=twinq-%) $(PBS_COMMANDS) $(MAUI_COMMANDS) \
                                      jobvis twinq-remote $(REMOTE_COMMANDS))
TEST_SOURCES := $(wildcard tests/*/*.c)
SOURCES := $(LIBRARY_SOURCES) $(TOOL_SOURCES) $(CLI_SOURCES) \
           $(wildcard live/*.c live/*/*.c cli/server/*.c examples/*.c)
HEADERS := $(wildcard */*.h $(addsuffix /*/*.h,core live cli tests))
SUITES := $(filter-out support,$(patsubst tests/%/,%,$(sort $(dir $(TEST_SOURCES)))))
SCRIPTS := $(wildcard scripts/*) .ci/run live/twinq-remote

release = $(1:%.c=$(BUILD)/release/%.o)
checked = $(1:%.c=$(BUILD)/checked/%.o)

.PHONY: all deps demo bench clean
# Trying the built-in rules on each file of dependencies would take a second at every run.
MAKEFLAGS += --no-builtin-rules
.SECONDARY:
.SECONDEXPANSION:

all: $(BUILD)/twinq $(BUILD)/libtwinq.a $(LIBEXEC:%=$(BUILD)/%)

# For the goals beside it, and alone for `test`.
deps:
	@scripts/deps build $(or $(filter-out deps,$(MAKECMDGOALS)),test)

AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

demo: $(BUILD)/twinq
	$< generate -c examples/site.yaml --load 0.8 --seed 1 -o $(BUILD)/demo.csv
	$< run $(BUILD)/demo.csv -c examples/site.yaml --by kind -o $(BUILD)/demo.h5
	$< report $(BUILD)/demo.h5 -o $(BUILD)/demo.html
	@echo "Open $(BUILD)/demo.html in a browser."

bench: $(BUILD)/twinq
	$< bench $(BENCH)

clean:
	rm -rf $(BUILD)

include make/flags.mk make/build.mk make/test.mk make/coverage.mk make/lint.mk make/install.mk tests/web/web.mk \
        tests/fuzz/fuzz.mk
