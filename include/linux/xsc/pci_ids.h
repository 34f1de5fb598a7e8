/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every PCI id, once. Whoever includes this file first defines
 *
 *	XSC_PCI_DEVICE(id, chip, role)
 *
 * where "chip" is a name from enum xsc_chip_id, and "role" one from
 * enum xsc_port_role, each without its prefix.
 */
#define PCI_VENDOR_ID_YUNSILICON	0x1f67

XSC_PCI_DEVICE(0x1011, ANDES, OWNER)	/* metaConnect */
XSC_PCI_DEVICE(0x1012, ANDES_VF, NONE)
XSC_PCI_DEVICE(0x1021, DIAMOND, NONE)
XSC_PCI_DEVICE(0x1023, DIAMOND_NEXT, NONE)
XSC_PCI_DEVICE(0x1051, ANDES, BYPASS)	/* metaFusion */
XSC_PCI_DEVICE(0x1052, ANDES_VF, BYPASS)
XSC_PCI_DEVICE(0x1053, ANDES, OWNER)
XSC_PCI_DEVICE(0x1111, ANDES, OWNER)	/* metaScale */
XSC_PCI_DEVICE(0x1112, ANDES_VF, NONE)
XSC_PCI_DEVICE(0x1151, ANDES, BYPASS)	/* metaVisor */
XSC_PCI_DEVICE(0x1152, ANDES_VF, BYPASS)
XSC_PCI_DEVICE(0x1153, ANDES, OWNER)

#undef XSC_PCI_DEVICE
