# The web page's linters, and its tests in Chromium. The page itself needs none of this.

WEB_TOOLS := tests/web/node_modules/.bin
WEB_PAGE := live/web/page
WEB_FILES = $(wildcard $(WEB_PAGE)/*.js $(WEB_PAGE)/*.ts $(WEB_PAGE)/*.css $(WEB_PAGE)/*.html \
                       tests/web/*.js)
PRETTIER = $(WEB_TOOLS)/prettier --print-width 100 --log-level warn
WEB_TESTS := $(patsubst tests/web/%.test.js,test-web-%,$(wildcard tests/web/*.test.js))

.PHONY: lint-web format-web test-web $(WEB_TESTS) clean-web

test-programs: $(WEB_TOOLS)
lint: lint-web
clean: clean-web

tests/web/node_modules/.bin: tests/web/package-lock.json | $(AFTER_DEPS)
	npm ci --prefix tests/web --ignore-scripts --no-audit --no-fund --loglevel error
	@touch $@

lint-web: $(WEB_TOOLS)
	@$(PRETTIER) --check $(WEB_FILES)
	$(WEB_TOOLS)/tsc -p tests/web
	@$(WEB_TOOLS)/eslint -c tests/web/eslint.config.js $(filter %.js,$(WEB_FILES))
	@$(WEB_TOOLS)/stylelint -c tests/web/package.json $(filter %.css,$(WEB_FILES))
	$(WEB_TOOLS)/html-validate --preset recommended,prettier $(filter %.html,$(WEB_FILES))

format-web: $(WEB_TOOLS)
	@$(PRETTIER) --write $(WEB_FILES)

test-web: $(WEB_TESTS)

# Each file has a server and a browser of its own, so they can run side by side.
$(WEB_TESTS): test-web-%: $(BUILD)/checked/twinq $(LIBEXEC:%=$(BUILD)/checked/%) $(WEB_TOOLS)
	TWINQ=$< node --test --test-reporter=spec tests/web/$*.test.js

clean-web:
	rm -rf tests/web/node_modules
