PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
# A file's tests share servers, so they stay in one process.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile
# Tools that load the settings get a throwaway instance, never yours.
SCRATCH := ARQAM_DATA_DIR=build/scratch DATABASE_URL= REDIS_URL=

.PHONY: run test test-full lint bench messages

run: .venv/.installed
	exec $(BIN)/arqam serve $(ARGS)

test: .venv/.installed
	$(PYTEST) $(ARGS)

test-full: .venv/.installed build/readers/.installed node_modules/.installed
	$(PYTEST) -m full $(ARGS)

lint: .venv/.installed node_modules/.installed
	node_modules/.bin/biome ci --error-on-warnings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(SCRATCH) $(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(SCRATCH) $(BIN)/arqam makemigrations --check --dry-run

bench: .venv/.installed build/readers/.installed build/faster-whisper/.installed
	$(BIN)/python -m benchmarks $(ARGS)

messages: .venv/.installed
	$(SCRATCH) $(BIN)/arqam makemessages --locale ar --no-location --no-wrap --no-obsolete \
		--ignore build --ignore tests --ignore benchmarks --ignore static --ignore node_modules
	$(SCRATCH) DJANGO_SETTINGS_MODULE=arqam.settings $(BIN)/python -m arqam.languages.extraction
	for folder in platform/arqam/locale/*/LC_MESSAGES; do \
		msgfmt --check-format -o $$folder/django.mo $$folder/django.po || exit; done

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet --disable-pip-version-check uv

.venv/.installed: pyproject.toml uv.lock | $(UV)
	$(UV) sync --frozen --python $(PYTHON)
	touch $@

node_modules/.installed: package.json package-lock.json
	npm ci --silent --no-audit --no-fund
	touch $@

build/readers/.installed: tests/readers/requirements.txt
build/faster-whisper/.installed: benchmarks/whisper_peer/requirements.txt
build/readers/.installed build/faster-whisper/.installed:
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $^
	touch $@
