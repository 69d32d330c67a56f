# The tests. Those of the web page are in tests/web/web.mk.

.PHONY: test test-programs test-clients test-threads bench-baseline

GATED := --small --instructions
BASELINE := tests/bench/baseline.json

bench-baseline: $(BUILD)/twinq
	$< bench $(GATED) --json >$(BUILD)/baseline.json
	mv $(BUILD)/baseline.json $(BASELINE)

# Under -j these run side by side, the longest first.
TEST_PARTS := test-e2e test-served $(SUITES:%=test-%) test-reference test-manual test-bench \
              test-library test-installed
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

# Only the web page's gateway has threads. These are the sources that they run.
THREADED := $(patsubst %,live/web/%.c,gateway exchange origin page_files routes) live/channel.c \
            live/client.c live/wire.c live/server/request_line.c core/base/array.c core/base/error.c

test-threads: all
	rm -rf $(BUILD)/threads && mkdir $(BUILD)/threads
	cp -RP $(BUILD)/twinq $(BUILD)/libexec $(BUILD)/threads
	$(CC) $(LANGUAGE) -DTQ_PAGE_FILES='"$(notdir $(PAGE_FILES))"' -O1 -g -fno-lto -fsanitize=thread \
	    $(LDFLAGS) -o $(BUILD)/threads/libexec/twinq/twinq-web $(SOURCES_OF_web) $(THREADED) \
	    $(BUILD)/release/all.a $(LIBS)
	TWINQ=$(BUILD)/threads/twinq PYTHONPATH=tests/e2e:tests/served \
	    $(PYTHON) -m unittest test_web_threads

test-installed: all
	TWINQ=$(BUILD)/twinq PYTHONPATH=tests/e2e $(PYTHON) -m unittest discover -s tests/installed

# Each file has a machine of its own, so they can run side by side. Without root they skip.
CLUSTER_TESTS := $(patsubst tests/cluster/test_%.py,test-cluster-%,$(wildcard tests/cluster/test_*.py))
.PHONY: test-cluster $(CLUSTER_TESTS)

test-cluster: $(CLUSTER_TESTS)

$(CLUSTER_TESTS): test-cluster-%: $(BUILD)/checked/twinq $(LIBEXEC:%=$(BUILD)/checked/%)
	TWINQ=$< PYTHONPATH=tests/e2e:tests/served:tests/cluster \
	    $(if $(filter 0,$(shell id -u)),scripts/in-namespace) $(PYTHON) -m unittest test_$*

test-reference: $(BUILD)/twinq
	TWINQ=$< PYTHONPATH=tests/e2e $(PYTHON) -m unittest discover -v -s tests/reference

test-manual: all
	TWINQ=$(BUILD)/twinq PYTHONPATH=tests/e2e $(PYTHON) -m unittest discover -s tests/manual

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
