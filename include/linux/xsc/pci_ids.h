/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every PCI id, once. Whoever includes this file first defines
 *
 *	XSC_PCI_DEVICE(id, chip)
 *
 * where "chip" is a name from enum xsc_chip_id, without its prefix.
 */
#define PCI_VENDOR_ID_YUNSILICON	0x1f67

XSC_PCI_DEVICE(0x1011, ANDES)		/* metaConnect */
XSC_PCI_DEVICE(0x1012, ANDES_VF)
XSC_PCI_DEVICE(0x1021, DIAMOND)
XSC_PCI_DEVICE(0x1023, DIAMOND_NEXT)
XSC_PCI_DEVICE(0x1051, ANDES)		/* metaFusion */
XSC_PCI_DEVICE(0x1052, ANDES_VF)
XSC_PCI_DEVICE(0x1053, ANDES)
XSC_PCI_DEVICE(0x1111, ANDES)		/* metaScale */
XSC_PCI_DEVICE(0x1112, ANDES_VF)
XSC_PCI_DEVICE(0x1151, ANDES)		/* metaVisor */
XSC_PCI_DEVICE(0x1152, ANDES_VF)
XSC_PCI_DEVICE(0x1153, ANDES)

#undef XSC_PCI_DEVICE
