/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Watches the ioctls that go through syscall(), as doorbells do. For one file of a program. */
#ifndef RINGS_H
#define RINGS_H

#include <dlfcn.h>
#include <stdarg.h>
#include <sys/syscall.h>

static __thread int last_doorbell_file;
static __thread unsigned long system_calls;

/* Takes the place of the C library's, for the provider too. */
long syscall(long number, ...)
{
	long (*real)(long number, ...) = dlsym(RTLD_NEXT, "syscall");
	long arguments[6];
	va_list rest;

	va_start(rest, number);
	for (int i = 0; i < 6; i++)
		arguments[i] = va_arg(rest, long);
	va_end(rest);
	if (number == SYS_ioctl) {
		last_doorbell_file = arguments[0];
		system_calls++;
	}
	return real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
		    arguments[5]);
}

#endif
