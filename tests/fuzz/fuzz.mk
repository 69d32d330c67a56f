# `make fuzz` runs libFuzzer on each target in turn, and `make fuzz-site` on one. A target starts
# from tests/fuzz/inputs/NAME and from what earlier runs kept, and test-fuzz runs just the former.

FUZZ_SECONDS ?= 60
FUZZ_TARGETS := $(notdir $(wildcard tests/fuzz/inputs/*))
FUZZ_BUILD := $(BUILD)/fuzz

.PHONY: fuzz fuzzers $(FUZZ_TARGETS:%=fuzz-%)

# Through these a target could reach beyond its process and its folder.
FUZZ_WRAPPED := fopen freopen open stat access fork posix_spawn connect tq_slurm_run \
                tq_channel_call tq_client_call tq_client_gather
FUZZ_WRAPS := $(FUZZ_WRAPPED:%=-Wl,--wrap=%)

$(BUILD)/checked/test-fuzz: TEST_FLAGS := $(FUZZ_WRAPS)
LENT_TO_fuzz := cli/job_source.c cli/errors.c cli/live_client.c
FUZZ_SOURCES := $(filter-out %_test.c,$(wildcard tests/fuzz/*.c)) $(LENT_TO_fuzz)

$(BUILD)/checked/fuzzer-%: $(call checked,$(FUZZ_SOURCES)) $(BUILD)/checked/all.a
	@$(LINK_CHECKED) -fsanitize=fuzzer -o $@ $^ $(LIBS) $(FUZZ_WRAPS) \
	    -Wl,--defsym=LLVMFuzzerTestOneInput=fuzz_$*

# An empty array is NULL, and clang alone minds that 0 is added to it.
FUZZ_FLAGS := -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow

# Every short word in quotes in our sources.
$(FUZZ_BUILD)/dictionary: $(SOURCES)
	@mkdir -p $(@D)
	@grep -ohE '"[A-Za-z_][A-Za-z0-9_.:=/-]{1,30}"' $^ | sort -u >$@

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers: | $(AFTER_DEPS)
	@$(MAKE) CC=clang BUILD=$(FUZZ_BUILD) CHECKED_SPEED=-O1 CHECKED_FLAGS='$(FUZZ_FLAGS)' \
	    $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/checked/fuzzer-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers $(FUZZ_BUILD)/dictionary
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	TMPDIR=/dev/shm $(FUZZ_BUILD)/checked/fuzzer-$* -max_total_time=$(FUZZ_SECONDS) -max_len=6000 \
	    -len_control=100 -timeout=10 -malloc_limit_mb=1024 -close_fd_mask=3 -dict=$(FUZZ_BUILD)/dictionary \
	    -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_BUILD)/corpus/$* tests/fuzz/inputs/$*
