/* From reset to the main loop. */
#include <string.h>

#include "board.h"
#include "mps2.h"
#include "text.h"

#define RESET_CONTROL REGISTER(0xE000ED0C)
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88)

/* QEMU, with -no-reboot, ends instead. */
void board_stop(void)
{
    RESET_CONTROL = 0x05FA0004;
    for (;;) {}
}

static void paint_stack(void)
{
    uint32_t *in_use;
    __asm volatile("mov %0, sp" : "=r"(in_use));
    for (volatile uint32_t *word = stack_bottom; word < in_use; word++)
        *word = STACK_PAINT;
}

void reset(void)
{
    COPROCESSOR_ACCESS |= 0xF << 20; /* the floating-point unit */
    __asm volatile("dsb\n isb" ::: "memory");
    memcpy(data_start, data_load, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    paint_stack();
    clock_start();
    uarts_start();
    unit_run();
}

__attribute__((used)) static void report_fault(void)
{
    fail("the processor faulted, as it does when the stack overflows");
}

/* On a fresh stack, since the old one may be the cause. */
__attribute__((naked)) static void fault(void)
{
    __asm("ldr r0, =stack_top\n mov sp, r0\n b report_fault");
}

static void wake(void) {}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*exceptions[15])(void), (*interrupts[UART4_RX_IRQ + 1])(void);
} vectors = {
    stack_top,
    {reset, fault, fault, fault, fault, fault, [14] = wake}, /* the last is SysTick */
    {
        [UART0_RX_IRQ] = uarts_interrupt,
        [UART1_RX_IRQ] = uarts_interrupt,
        [UART2_RX_IRQ] = uarts_interrupt,
        [UART3_RX_IRQ] = uarts_interrupt,
        [UART4_RX_IRQ] = uarts_interrupt,
    },
};
