# What is installed, and where.

.PHONY: install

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
