/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What Linux 7.3 expects of sparse, and Debian 13's lacks. Only sparse reads this. */

/* Keeping the qualifiers hides no mismatch. */
#define __typeof_unqual__ __typeof__
/* MODULE_INFO() needs a constant. The compiler checks the value. */
#define __builtin_strlen(string) (sizeof(string) - 1)
