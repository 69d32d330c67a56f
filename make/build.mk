# The objects and programs of both builds: the release, and the sanitized one that tests run.

RULES := make/flags.mk make/build.mk

# usage: $(call compile,FLAGS)    The warnings are kept for `make lint`.
compile = $(CC) $(LANGUAGE) $(WARNINGS) $1 -MMD -MP -c -o $@ $< 2>$@.warnings; \
          status=$$?; cat $@.warnings >&2; exit $$status

$(BUILD)/release/%.o: %.c $(RULES) | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(call compile,$(CFLAGS))

$(BUILD)/checked/%.o: %.c $(RULES) | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $< (sanitized)"
	@$(call compile,$(SANITIZE))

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
	@$(CC) $(CFLAGS) $(if $(filter -ffat-lto-objects,$(CFLAGS)),-fno-lto) $(LDFLAGS) -o $@ $^ $(LIBS)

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
%/test-core: TEST_FLAGS := -Wl,--wrap=calloc,--wrap=realloc,--wrap=strdup

-include $(patsubst %.o,%.d,$(call release,$(SOURCES)) $(call checked,$(SOURCES) $(TEST_SOURCES)))
