# `make` builds both ports, `make host` and `make cortex-m4` one. MODEL is a header from `drowsebench export`.
MODEL ?= model.h
BUILD ?= build
CROSS ?= arm-none-eabi-
SANITIZE ?= -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

PORTABLE := $(wildcard core/*.c features/*.c)
HEADERS := $(wildcard core/*.h features/*.h ports/*/*.h) $(BUILD)/include/model.h Makefile
COMMON := -std=c11 -g -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wvla \
	-I$(BUILD)/include -Icore -Ifeatures $(CFLAGS)
HOST := -O1 $(SANITIZE)
M4 := -O2 -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -ffunction-sections -fdata-sections

.PHONY: all host cortex-m4 always
all: host cortex-m4
host: $(BUILD)/host
cortex-m4: $(BUILD)/cortex-m4.elf

$(BUILD)/host: $(patsubst %.c,$(BUILD)/objects/host/%.o,$(PORTABLE) $(wildcard ports/host/*.c))
	$(CC) $(HOST) $^ -lm -o $@

# Nothing provides _sbrk, so code that needs a heap fails to link.
$(BUILD)/cortex-m4.elf: $(patsubst %.c,$(BUILD)/objects/m4/%.o,$(PORTABLE) $(wildcard ports/mps2/*.c)) \
		ports/mps2/link.ld
	$(CROSS)gcc $(M4) -nostartfiles --specs=nano.specs -T ports/mps2/link.ld -Wl,--gc-sections,--print-memory-usage \
		$(filter %.o,$^) -lm -o $@

$(BUILD)/objects/host/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(HOST) $(COMMON) -c $< -o $@

$(BUILD)/objects/m4/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(CROSS)gcc $(M4) $(COMMON) -c $< -o $@

# By its content and not its date, so that naming an older model rebuilds too.
$(BUILD)/include/model.h: $(MODEL) always
	@mkdir -p $(@D)
	@cmp -s $< $@ || cp $< $@
