# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# make [O=DIR] [install DESTDIR=DIR PREFIX=DIR]

O ?= .
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

packages := json-c libibverbs libmnl
sources := $(wildcard *.c)

$(O)/xscstat: $(sources) $(wildcard *.h) $(O)/help.inc Makefile
	$(CC) -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -I$(O) $(CPPFLAGS) $(CFLAGS) \
		$(LDFLAGS) -o $@ $(sources) $(shell pkg-config --cflags --libs $(packages))

$(O)/help.inc: help.awk ../Documentation/counters.rst
	@mkdir -p $(O)
	awk -f $^ >$@

install: $(O)/xscstat
	install -CD -m 755 $< $(DESTDIR)$(PREFIX)/bin/xscstat
	install -CD -m 644 xscstat.1 $(DESTDIR)$(PREFIX)/share/man/man1/xscstat.1

clean:
	rm -f $(O)/xscstat $(O)/help.inc

.PHONY: install clean
.DELETE_ON_ERROR:
