/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The PCI ids of the cards. User space can include this too. */
#ifndef XSC_PCI_IDS_H
#define XSC_PCI_IDS_H

#define PCI_VENDOR_ID_YUNSILICON	0x1f67

/* Gives @row each device id, with the last word of its enum xsc_chip_id. */
#define XSC_PCI_DEVICES(row)				\
	row(0x1011, ANDES)	/* metaConnect */	\
	row(0x1012, ANDES_VF)				\
	row(0x1021, DIAMOND)				\
	row(0x1023, DIAMOND_NEXT)			\
	row(0x1051, ANDES)	/* metaFusion */	\
	row(0x1052, ANDES_VF)				\
	row(0x1053, ANDES)				\
	row(0x1111, ANDES)	/* metaScale */		\
	row(0x1112, ANDES_VF)				\
	row(0x1151, ANDES)	/* metaVisor */		\
	row(0x1152, ANDES_VF)				\
	row(0x1153, ANDES)

#endif
