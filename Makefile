PREFIX ?= /usr/local
BUILD ?= build
# The flags, if the compiler takes them.
if_known = $(shell $(CC) -Werror $1 -E - </dev/null >/dev/null 2>&1 && echo $1)
# Fat objects keep libtwinq.a usable without link-time optimisation.
LTO := $(call if_known,-flto=auto -ffat-lto-objects)
# A step goes through many small functions, of which gcc would otherwise inline few.
INLINING := $(call if_known,-falign-functions=64 --param max-inline-insns-auto=100 \
                            --param inline-unit-growth=80)
# gcc would clear and copy small records with string instructions, which are slow to start.
SMALL_COPIES := vector_loop:512:noalign,libcall:-1:noalign
COPYING := $(call if_known,-mmemset-strategy=$(SMALL_COPIES) -mmemcpy-strategy=$(SMALL_COPIES))
DEBUG_INFO ?= -g
CFLAGS ?= -O3 $(DEBUG_INFO) -DNDEBUG $(LTO) $(INLINING) $(COPYING)
# Debian's h5py belongs to the system's Python, which need not be the first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
SANITIZE := -O1 $(DEBUG_INFO) -fsanitize=address,undefined -fno-sanitize-recover=all \
            -fno-omit-frame-pointer
# Tests start these programs thousands of times, and relocating the sanitizers' tables is slow.
LINK_CHECKED = $(CC) $(SANITIZE) -no-pie $(LDFLAGS)

# Runs a command when its variable is first used, so that `make deps all` asks pkg-config only once
# the packages are there.
once = $(eval $1 := $(shell $2))$($1)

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
           $(wildcard live/*.c live/*/*.c cli/server/*.c)
HEADERS := $(wildcard */*.h $(addsuffix /*/*.h,core live cli tests))
SUITES := $(filter-out support,$(patsubst tests/%/,%,$(sort $(dir $(TEST_SOURCES)))))
SCRIPTS := $(wildcard scripts/*) .ci/run live/twinq-remote

release = $(1:%.c=$(BUILD)/release/%.o)
checked = $(1:%.c=$(BUILD)/checked/%.o)

.PHONY: all deps demo bench bench-baseline test test-programs test-clients lint lint-text format \
        install clean
.SECONDARY:
.SECONDEXPANSION:

all: $(BUILD)/twinq $(BUILD)/libtwinq.a $(LIBEXEC:%=$(BUILD)/%)

deps:
	@scripts/deps build test $(patsubst test-%,%,$(filter lint test-cluster test-web,$(MAKECMDGOALS)))

AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

$(BUILD)/release/%.o: %.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $< 2>$@.warnings; \
	    status=$$?; cat $@.warnings >&2; exit $$status

$(BUILD)/checked/%.o: %.c Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $< (sanitized)"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZE) -MMD -MP -c -o $@ $<

$(call release,live/slurm/mark.c) $(call checked,live/slurm/mark.c): live/slurm/job_submit.lua

# The folder is among them, since it changes when a file goes.
PAGE_FILES := $(sort $(wildcard $(addprefix live/web/page/*.,html css js svg)))
PAGE_OBJECTS := $(call release,live/web/page_files.c) $(call checked,live/web/page_files.c)
$(PAGE_OBJECTS): live/web/page $(PAGE_FILES)
$(PAGE_OBJECTS) $(BUILD)/linted/live/web/page_files: \
    LANGUAGE += -DTQ_PAGE_FILES='"$(notdir $(PAGE_FILES))"'

# Counts of instructions can be compared only between builds with the same flags.
CODE_FLAGS = $(shell $(CC) -dumpmachine) $(filter-out -g%,$(CPPFLAGS) $(CFLAGS))
$(BUILD)/release/experiments/bench_count.o: \
    LANGUAGE += -DTQ_BUILD_FLAGS='"$(subst ',,$(subst ",,$(subst \,,$(CODE_FLAGS))))"'

$(BUILD)/libtwinq.a: $(call release,$(LIBRARY_SOURCES))
$(BUILD)/release/all.a: $(call release,$(LIBRARY_SOURCES) $(TOOL_SOURCES) $(LIVE_SOURCES))
$(BUILD)/checked/all.a: $(call checked,$(LIBRARY_SOURCES) $(TOOL_SOURCES) $(LIVE_SOURCES))
$(BUILD)/libtwinq.a $(BUILD)/release/all.a $(BUILD)/checked/all.a:
	@rm -f $@
	@$(AR) $(if $(filter %/all.a,$@),qcsT,rcs) $@ $^

$(BUILD)/twinq: $(call release,$(CLI_SOURCES)) $(BUILD)/release/all.a
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/checked/twinq: $(call checked,$(CLI_SOURCES)) $(BUILD)/checked/all.a
	@$(LINK_CHECKED) -o $@ $^ $(LIBS)

# These wait for the disk and for other programs, so optimising across files would buy nothing.
$(BUILD)/libexec/twinq/twinq-%: $$(call release,$$(SOURCES_OF_$$*)) $(BUILD)/release/all.a
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(if $(LTO),-fno-lto) $(LDFLAGS) -o $@ $^ $(LIBS)

# It starts once for each attempt, and loading libc would be a fifth of what a short one costs.
$(BUILD)/libexec/twinq/twinq-launch: LIBS = $(if $(wildcard $(shell $(CC) -print-file-name=libc.a)),-static)

$(BUILD)/checked/libexec/twinq/twinq-%: $$(call checked,$$(SOURCES_OF_$$*)) $(BUILD)/checked/all.a
	@mkdir -p $(@D)
	@$(LINK_CHECKED) -o $@ $^ $(LIBS)

in_both_builds = $(foreach build,$(BUILD) $(BUILD)/checked,$(1:%=$(build)/libexec/twinq/%))

$(call in_both_builds,$(PBS_COMMANDS)): | $$(@D)/twinq-pbs
	@ln -sf twinq-pbs $@

$(call in_both_builds,$(MAUI_COMMANDS)): | $$(@D)/twinq-maui
	@ln -sf twinq-maui $@

$(call in_both_builds,jobvis): | $$(subst libexec/twinq/jobvis,twinq,$$@)
	@mkdir -p $(@D)
	@ln -sf ../../twinq $@

$(call in_both_builds,twinq-remote): live/twinq-remote
	@install -D $< $@

$(call in_both_builds,$(REMOTE_COMMANDS)): | $$(dir $$(@D))twinq-remote
	@mkdir -p $(@D)
	@ln -sf ../twinq-remote $@

# The engine is driven through the core's own random histories.
LENT_TO_live := $(wildcard tests/core/player*.c tests/core/random_*.c)

$(BUILD)/checked/test-%: $$(call checked,$$(wildcard tests/$$*/*.c tests/support/*.c)) \
                         $$(call checked,$$(LENT_TO_$$*)) $(BUILD)/checked/all.a
	@$(LINK_CHECKED) -o $@ $^ $(LIBS) -lcunit $(TEST_FLAGS)

# These tests make allocations fail.
$(BUILD)/checked/test-core: TEST_FLAGS := -Wl,--wrap=calloc,--wrap=realloc,--wrap=strdup

demo: $(BUILD)/twinq
	$< generate -c examples/site.yaml --load 0.8 --seed 1 -o $(BUILD)/demo.csv
	$< run $(BUILD)/demo.csv -c examples/site.yaml --by kind -o $(BUILD)/demo.h5
	$< report $(BUILD)/demo.h5 -o $(BUILD)/demo.html
	@echo "Open $(BUILD)/demo.html in a browser."

bench: $(BUILD)/twinq
	$< bench $(BENCH)

GATED := --small --instructions
BASELINE := tests/bench/baseline.json

bench-baseline: $(BUILD)/twinq
	$< bench $(GATED) --json >$(BUILD)/baseline.json
	mv $(BUILD)/baseline.json $(BASELINE)

# Under -j these run side by side, the longest first.
TEST_PARTS := test-e2e test-served $(SUITES:%=test-%) test-reference test-bench test-library
.PHONY: $(TEST_PARTS)

test: $(TEST_PARTS)

test-programs: all $(addprefix $(BUILD)/checked/,twinq $(LIBEXEC) $(SUITES:%=test-%))

$(SUITES:%=test-%): test-%: $(BUILD)/checked/test-%
	$<

test-library: $(BUILD)/libtwinq.a
	scripts/check-library $<

test-e2e: $(BUILD)/checked/twinq
	TWINQ=$< $(PYTHON) -m unittest discover -s tests/e2e

test-served: $(BUILD)/checked/twinq $(LIBEXEC:%=$(BUILD)/checked/%) all
	TWINQ=$< TWINQ_OPTIMISED=$(BUILD)/twinq PYTHONPATH=tests/e2e \
	    $(PYTHON) -m unittest discover -s tests/served

# Each file has a machine of its own, so they can run side by side. Without root they skip.
CLUSTER_TESTS := $(patsubst tests/cluster/test_%.py,test-cluster-%,$(wildcard tests/cluster/test_*.py))
.PHONY: test-cluster $(CLUSTER_TESTS)

test-cluster: $(CLUSTER_TESTS)

$(CLUSTER_TESTS): test-cluster-%: $(BUILD)/checked/twinq $(LIBEXEC:%=$(BUILD)/checked/%)
	TWINQ=$< PYTHONPATH=tests/e2e:tests/served:tests/cluster \
	    $(if $(filter 0,$(shell id -u)),scripts/in-namespace) $(PYTHON) -m unittest test_$*

test-reference: $(BUILD)/twinq
	TWINQ=$< PYTHONPATH=tests/e2e $(PYTHON) -m unittest discover -v -s tests/reference

# valgrind cannot run the sanitized program.
test-bench: $(BUILD)/twinq
	$< bench $(GATED) --against $(BASELINE)
	TWINQ=$< PYTHONPATH=tests/e2e $(PYTHON) -m unittest discover -s tests/bench

# Programs that Debian lacks, or has in too old a release.
define from_conda_forge
	@command -v micromamba >/dev/null || { echo "This needs micromamba on PATH." >&2; false; }
	micromamba create -y -q -r $(abspath $(BUILD))/clients/mamba -p $(abspath $(@D)/..) \
	    --override-channels -c conda-forge $1
endef

S3_SERVER := $(BUILD)/clients/s3/bin/rclone
export S3_SERVER

$(S3_SERVER):
	$(call from_conda_forge,'rclone>=1.69')

test-cluster-buckets test-cluster-acceptance: $(S3_SERVER)

DASK := $(BUILD)/clients/dask

$(DASK)/bin/dask:
	$(call from_conda_forge,dask-jobqueue)

test-clients: all $(DASK)/bin/dask
	@scripts/deps test clients
	TWINQ=$(BUILD)/twinq DASK_PYTHON=$(DASK)/bin/python PYTHONPATH=tests/e2e:tests/served \
	    $(PYTHON) -m unittest discover -v -s tests/clients

LINTED_SOURCES := $(SOURCES:%.c=$(BUILD)/linted/%)
LINTED_TESTS := $(TEST_SOURCES:%.c=$(BUILD)/linted/%)

# Some warnings come only from the optimiser, and the release build has run it on all but the tests.
# What that build leaves out, the assertions, is only parsed.
$(LINTED_SOURCES): $(BUILD)/linted/%: $(BUILD)/release/%.o
$(LINTED_SOURCES): STRICTLY = -fsyntax-only && ! grep '' $(BUILD)/release/$*.o.warnings
$(LINTED_TESTS): STRICTLY = -O2 -c -o /dev/null

# One file a run: given several, clang-tidy 14 mistakes va_lists for uninitialised.
$(BUILD)/linted/%: %.c $(HEADERS) .clang-tidy Makefile | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "LINT $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) -Werror $< $(STRICTLY)
	@clang-tidy --quiet $< -- $(LANGUAGE) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

lint: lint-text $(LINTED_SOURCES) $(LINTED_TESTS)

lint-text: | $(AFTER_DEPS)
	@clang-format --dry-run -Werror $(SOURCES) $(TEST_SOURCES) $(HEADERS)
	scripts/check-includes
	shellcheck $(SCRIPTS)
	$(PYTHON) -m flake8 --max-line-length 100 --extend-exclude node_modules tests

format:
	@clang-format -i $(SOURCES) $(TEST_SOURCES) $(HEADERS)

install: all
	install -D -m 755 $(BUILD)/twinq "$(DESTDIR)$(PREFIX)/bin/twinq"
	install -d "$(DESTDIR)$(PREFIX)/libexec/twinq"
	install -m 755 $(PROGRAMS:%=$(BUILD)/libexec/twinq/twinq-%) "$(DESTDIR)$(PREFIX)/libexec/twinq"
	install -m 755 live/twinq-remote "$(DESTDIR)$(PREFIX)/libexec/twinq"
	cp -PRf $(addprefix $(BUILD)/libexec/twinq/,$(PBS_COMMANDS) $(MAUI_COMMANDS) remote) \
	    "$(DESTDIR)$(PREFIX)/libexec/twinq"
	ln -sf ../../bin/twinq "$(DESTDIR)$(PREFIX)/libexec/twinq/jobvis"
	sed 's|/usr/local|$(PREFIX)|' live/twinq.service >$(BUILD)/twinq.service
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/systemd/system" $(BUILD)/twinq.service
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/twinq" live/slurm/job_submit.lua
	install -D -m 644 $(BUILD)/libtwinq.a "$(DESTDIR)$(PREFIX)/lib/libtwinq.a"
	set -e; for folder in core core/base policies; do \
	    install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/twinq/$$folder" $$folder/*.h; done
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/twinq" README.md LICENSE
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/twinq/studies" experiments/studies/*
	set -e; for folder in docs examples; do \
	    install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/doc/twinq/$$folder" $$folder/*; done

clean:
	rm -rf $(BUILD)

include tests/web/web.mk

-include $(patsubst %.o,%.d,$(call release,$(SOURCES)) $(call checked,$(SOURCES) $(TEST_SOURCES)))
