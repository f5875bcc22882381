/* Arm's MPS2 board with the AN386 image, a Cortex-M4F: what the port's files share. */
#pragma once

#include <stdint.h>

#define CLOCK_HZ 25000000
#define REGISTER(address) (*(volatile uint32_t *)(address))
#define STACK_PAINT 0xC5C5C5C5u

enum { UART0_RX_IRQ = 0, UART1_RX_IRQ = 2, UART2_RX_IRQ = 4, UART3_RX_IRQ = 18, UART4_RX_IRQ = 20 };

/* From link.ld. */
extern uint32_t stack_bottom[], stack_top[], data_start[], data_end[], data_load[], bss_start[], bss_end[], flash_end[];

void uarts_start(void);
void uarts_interrupt(void);
int uarts_have_bytes(void);

void clock_start(void);
