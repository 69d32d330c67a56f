PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g -DNDEBUG
# Debian's h5py belongs to the system's Python, which need not be the first on PATH.
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

# Deferred, so that `make deps all` asks pkg-config only after the packages are there.
HDF5 = $(shell pkg-config --exists hdf5-serial && echo hdf5-serial || echo hdf5)
HDF5_ARCHIVE = $(wildcard $(patsubst -L%,%,$(shell pkg-config --libs-only-L $(HDF5)))/libhdf5.a)
# The shared HDF5 loads 35 libraries, which takes as long as replaying a small log.
HDF5_LIBS = $(if $(HDF5_ARCHIVE),$(HDF5_ARCHIVE) -lsz -ldl,$(shell pkg-config --libs $(HDF5)))
PACKAGES := yaml-0.1 jansson gsl zlib nettle
LIBS = $(HDF5_LIBS) $(shell pkg-config --libs $(PACKAGES)) -lcsv -lm
INCLUDES = -I. $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) $(HDF5)))
# Fused arithmetic would make results depend on the compiler and the processor.
LANGUAGE = -std=c11 -D_GNU_SOURCE -ffp-contract=off $(INCLUDES) $(CPPFLAGS)

LIBRARY_SOURCES := $(wildcard core/*.c core/base/*.c policies/*.c)
TOOL_SOURCES := $(wildcard config/*.c workloads/*.c sim/*.c analysis/*.c)
CLI_SOURCES := $(wildcard cli/*.c)
TEST_SOURCES := $(wildcard tests/*/*.c)
SOURCES := $(LIBRARY_SOURCES) $(TOOL_SOURCES) $(CLI_SOURCES)
HEADERS := $(wildcard */*.h core/base/*.h tests/*/*.h)
SUITES := $(filter-out support,$(patsubst tests/%/,%,$(sort $(dir $(TEST_SOURCES)))))

release = $(1:%.c=$(BUILD)/release/%.o)
checked = $(1:%.c=$(BUILD)/checked/%.o)

.PHONY: all clean
.SECONDARY:
.SECONDEXPANSION:

all: $(BUILD)/twinq $(BUILD)/libtwinq.a

$(BUILD)/release/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/checked/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $< (sanitized)"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZE) -MMD -MP -c -o $@ $<

$(BUILD)/libtwinq.a: $(call release,$(LIBRARY_SOURCES))
$(BUILD)/checked/all.a: $(call checked,$(LIBRARY_SOURCES) $(TOOL_SOURCES))
$(BUILD)/libtwinq.a $(BUILD)/checked/all.a:
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/twinq: $(call release,$(CLI_SOURCES) $(TOOL_SOURCES)) $(BUILD)/libtwinq.a
	@echo "LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/checked/twinq: $(call checked,$(CLI_SOURCES)) $(BUILD)/checked/all.a
	@$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/checked/test-%: $$(call checked,$$(wildcard tests/$$*/*.c tests/support/*.c)) \
                         $(BUILD)/checked/all.a
	@$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ $(LIBS) -lcunit

clean:
	rm -rf $(BUILD)

-include $(patsubst %.o,%.d,$(call release,$(SOURCES)) $(call checked,$(SOURCES) $(TEST_SOURCES)))
