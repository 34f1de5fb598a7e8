# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
project = "xsc"
highlight_language = "none"
html_show_copyright = False
