# The linters, and the formatter of C.

.PHONY: lint lint-text format

LINTED_SOURCES := $(SOURCES:%.c=$(BUILD)/linted/%)
LINTED_TESTS := $(TEST_SOURCES:%.c=$(BUILD)/linted/%)

# Some warnings come only from the optimiser, and the release build has run it on all but the tests.
# What that build leaves out, the assertions, the sanitized one has compiled.
$(LINTED_SOURCES): $(BUILD)/linted/%: $(BUILD)/release/%.o $(BUILD)/checked/%.o
$(LINTED_SOURCES): NO_WARNING = ! grep -h '' $(patsubst %,%.warnings,$(filter %.o,$^))
$(LINTED_TESTS): NO_WARNING = $(CC) $(LANGUAGE) $(WARNINGS) -Werror -O2 -S -o /dev/null $<

# With huge pages and longer lists of free blocks in malloc, it takes a seventh less time.
MALLOC := glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.tcache_count=4000
TIDY := GLIBC_TUNABLES=$(MALLOC) clang-tidy --quiet

# One file a run: given several, clang-tidy 14 mistakes va_lists for uninitialised.
$(BUILD)/linted/%: %.c $(HEADERS) .clang-tidy $(RULES) make/lint.mk | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "LINT $<"
	@$(NO_WARNING)
	@$(TIDY) $< -- $(LANGUAGE) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

lint: lint-text $(LINTED_SOURCES) $(LINTED_TESTS)

lint-text: | $(AFTER_DEPS)
	@clang-format --dry-run -Werror $(SOURCES) $(TEST_SOURCES) $(HEADERS)
	scripts/check-includes
	@# Of two functions with one name in an archive, the linker would take either without a word.
	@! grep -hoP '^(?!static)\w[^(=]*\b\Ktq_\w+(?=[(\[])' $(SOURCES) | sort | uniq -d | \
	    sed 's/$$/ is defined twice/' | grep .
	shellcheck $(SCRIPTS)
	$(PYTHON) -m flake8 --max-line-length 100 --extend-exclude node_modules tests

format:
	@clang-format -i $(SOURCES) $(TEST_SOURCES) $(HEADERS)
