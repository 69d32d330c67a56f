# How many lines of core/ and policies/ their own two suites run.

.PHONY: coverage

COUNTED := $(BUILD)/coverage
COUNTED_SUITES := core policies
COUNTED_OBJECTS := $(LIBRARY_SOURCES:%.c=$(COUNTED)/%.o)

$(COUNTED)/%.o: %.c $(HEADERS) $(RULES) | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@echo "CC $< (counted)"
	@$(CC) $(LANGUAGE) $(if $(filter tests/%,$<),-O1,-O0 --coverage) -c -o $@ $<

# Some tests ask ASan's allocator how much is in use.
$(COUNTED)/test-%: $$(addprefix $(COUNTED)/,$$(subst .c,.o,$$(wildcard tests/$$*/*.c tests/support/*.c))) \
                   $(COUNTED_OBJECTS) $(BUILD)/release/all.a
	@$(CC) --coverage -fsanitize=address -fno-lto $(LDFLAGS) -o $@ $^ $(LIBS) -lcunit $(TEST_FLAGS)

coverage: $(COUNTED_SUITES:%=$(COUNTED)/test-%)
	@rm -f $(COUNTED_OBJECTS:.o=.gcda)
	set -e; for suite in $^; do $$suite; done
	@gcov -n $(COUNTED_OBJECTS) 2>/dev/null | scripts/sum-coverage
