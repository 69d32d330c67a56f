# Installing and packaging. packaging/stage says what goes where.

.PHONY: install uninstall dist deb

VERSION := $(shell sed -n 's/.*TQ_VERSION "\(.*\)"/\1/p' core/version.h)
SCRIPTS += $(addprefix packaging/,stage install uninstall deb completion.bash)
STAGING = BUILD="$(BUILD)" VERSION=$(VERSION) LIBEXEC="$(LIBEXEC)" \
          COMMANDS="$(PBS_COMMANDS) $(MAUI_COMMANDS)"

install: all
	@$(STAGING) packaging/install "$(PREFIX)" "$(DESTDIR)"

uninstall:
	@packaging/uninstall "$(PREFIX)" "$(DESTDIR)"

deb: all
	@$(STAGING) packaging/deb

# What git tracks, or without git all that was not built.
SHIPPED = { test -e .git && git ls-files || find . \( -samefile "$(BUILD)" -o -name build -o -name .git \
          -o -name __pycache__ -o -name node_modules \) -prune -o ! -type d -printf '%P\n'; }

dist:
	@mkdir -p "$(BUILD)"
	@$(SHIPPED) >"$(BUILD)/shipped"
	tar -czf "$(BUILD)/twinq-$(VERSION).tar.gz" --transform 's|^|twinq-$(VERSION)/|S' \
	    --owner=0 --group=0 --numeric-owner --mode=u+w,go=u-w -T "$(BUILD)/shipped"
