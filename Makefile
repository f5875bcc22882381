PYTHON ?= python3
VENV ?= .venv
LOCK ?= constraints.txt
EXTRAS ?= train,formats,can,cluster,fmu,dev
BIN := $(VENV)/bin
READY := $(VENV)/ready
LAYERS := scenarios pipeline synth hil bench
BENCHMARKS ?= speed release scale reading shortcuts eyelids

.PHONY: demo test test-slow lint benchmark models firmware environment lock

demo: $(READY)
	$(BIN)/drowsebench demo

test: $(READY)-dev
	$(BIN)/python -m compileall -q $(LAYERS)
	$(BIN)/pytest -n auto --dist worksteal

# The emulated ones need QEMU and a cross compiler. Without those they skip and say why, unless CI is set.
test-slow: $(READY)-dev
	$(BIN)/pytest -n auto --dist loadfile -m "emulated or slow"

# mypy cannot follow the editable install, so it sees the package through a folder of links.
lint: $(READY)-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/types/drowsebench
	for layer in $(LAYERS); do ln -sfn ../../../$$layer build/types/drowsebench/$$layer; done
	cd build/types && MYPYPATH=. ../../$(BIN)/mypy --config-file ../../pyproject.toml $(LAYERS:%=-p drowsebench.%)

benchmark: $(READY)-dev
	missed=0; for name in $(BENCHMARKS); do $(BIN)/python tests/benchmarks/$$name.py || missed=1; done; exit $$missed

# The shipped detectors have a seed of their own, so that drives from `generate` are new to them too.
models: $(READY)-dev
	for name in physio steering fusion eyes; do \
		$(BIN)/drowsebench train $$name --drivers 40 --seed 2022 --out pipeline/models/shipped/$$name.json || exit; done

firmware: $(READY)
	for name in physio steering fusion; do \
		$(BIN)/drowsebench export $$name --out build/firmware/$$name/model.h && \
		$(MAKE) -s -C hil/firmware BUILD=../../build/firmware/$$name MODEL=../../build/firmware/$$name/model.h || exit; done

environment: $(READY)-dev

# uv keeps the versions that are locked already. To move one, delete its line first.
lock: $(READY)-dev
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --python-version 3.11 --universal \
		--no-annotate --custom-compile-command "make lock" --output-file constraints.txt
	$(BIN)/python .ci/lower_bounds.py > $(VENV)/lower-bounds.txt
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --python-version 3.11 --constraint $(VENV)/lower-bounds.txt \
		--no-annotate --custom-compile-command "make lock" --output-file constraints-lowest.txt

$(READY): pyproject.toml $(LOCK)
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c $(LOCK) -e .
	touch $@

$(READY)-dev: $(READY)
	$(BIN)/pip install --quiet -c $(LOCK) -e ".[$(EXTRAS)]"
	touch $@
