/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sending a command to firmware. All that takes a device may sleep. */
#ifndef XSC_COMMAND_H
#define XSC_COMMAND_H

#include <linux/bitfield.h>
#include <linux/xsc/device.h>

struct xsc_request_header {
	__be16 opcode;
	u8 reserved[4];
	__be16 version;
};

struct xsc_reply_header {
	u8 status;
	u8 reserved[5];
	__be16 version;
};

#define XSC_REQUEST(op, ver) \
	{ .opcode = cpu_to_be16(op), .version = cpu_to_be16(ver) }

struct xsc_padded_request {
	struct xsc_request_header header;
	u8 reserved[2];
};

/* The most common form of request and of reply: one number, or none. */
struct xsc_short_request {
	struct xsc_request_header header;
	__be32 value;
	u8 reserved[4];
};

struct xsc_short_reply {
	struct xsc_reply_header header;
	__be32 value;
	u8 reserved[4];
};

/* The part of a word that holds the number of an object, or a PSN */
#define XSC_NUMBER		GENMASK(23, 0)

enum xsc_status {
	XSC_STATUS_OK			= 0x00,
	XSC_STATUS_NOT_SUPPORTED	= 0x02,
	XSC_STATUS_BAD_PARAM		= 0x03,
	XSC_STATUS_BUSY			= 0x06,
	XSC_STATUS_NO_RESOURCE		= 0x0f,
	XSC_STATUS_NO_MPT		= 0x42,
	XSC_STATUS_NO_PDN		= 0x4a,
	XSC_STATUS_FLUSH_BUSY		= 0x4b,
	XSC_STATUS_FLUSH_PENDING	= 0x4c,
	XSC_STATUS_BAD_REQUEST_LEN	= 0x50,
	XSC_STATUS_BAD_REPLY_LEN	= 0x51,
	XSC_STATUS_BAD_OPCODE		= 0x52,
};

/*
 * Asks again while firmware is busy. Gives -EOPNOTSUPP if it lacks the command,
 * -ENOMEM if the card has run out of something, and -ENODEV if the function has
 * stopped or failed. The reply's header has the status itself.
 */
int xsc_exec(struct xsc_device *xdev, const void *request, u32 request_len,
	     void *reply, u32 reply_len);

/* For a request and a reply that are as long as their types. */
#define xsc_call(xdev, request, reply) ({				\
	typeof(request) __in = (request);				\
	typeof(reply) __out = (reply);					\
									\
	xsc_exec(xdev, __in, sizeof(*__in), __out, sizeof(*__out));	\
})

/*
 * Filters the result of restoring a setting after a reset. An error has the
 * whole start tried again, so one that says that firmware rejects the setting
 * itself is only logged.
 */
static inline int xsc_restored(struct xsc_device *xdev, const char *setting,
			       int err)
{
	if (err != -EOPNOTSUPP && err != -EINVAL && err != -ERANGE)
		return err;
	pci_warn(xdev->pdev, "firmware no longer accepts %s\n", setting);
	return 0;
}

struct xsc_vport_request {
	struct xsc_request_header header;
	__le32 vport;
};

/* The word with which a command names a port: 0 is the PF's, VF n has n + 1. */
static inline __le32 xsc_other_vport(u16 vport)
{
	return cpu_to_le32(1 | swab16(vport) << 1);
}

/* For a command that takes one number and gives one. @result may be NULL. */
int xsc_simple_call(struct xsc_device *xdev, u16 opcode, u32 argument,
		    u32 *result);

/* Pages of XSC_PAGE_SIZE: those in @list, or else consecutive from @base. */
struct xsc_pages {
	const dma_addr_t *list;
	dma_addr_t base;
	u32 count;
};

static inline struct xsc_pages xsc_buffer_pages(const struct xsc_buffer *buffer)
{
	return (struct xsc_pages){
		.base = buffer->dma,
		.count = DIV_ROUND_UP(buffer->size, XSC_PAGE_SIZE),
	};
}

void xsc_list_pages(__be64 *list, const struct xsc_pages *pages, u32 first,
		    u32 count);
int xsc_write_pages(struct xsc_device *xdev, u16 opcode, u32 index,
		    const struct xsc_pages *pages);

enum xsc_object_kind {
	XSC_OBJECT_EQ,
	XSC_OBJECT_CQ,
	XSC_OBJECT_QP,
	XSC_OBJECT_PD,
	XSC_OBJECT_KEY,
	XSC_OBJECT_KINDS
};

int xsc_claim_numbers(struct xsc_device *xdev, enum xsc_object_kind kind,
		      u32 first, u32 count);
void xsc_disclaim_number(struct xsc_device *xdev, enum xsc_object_kind kind,
			 u32 number);
bool xsc_holds_number(struct xsc_device *xdev, enum xsc_object_kind kind,
		      u32 number);

/*
 * Returns false if firmware refuses. The object is then abandoned until the
 * next reset, and the caller must abandon all that it refers to.
 */
bool xsc_release_object(struct xsc_device *xdev, u16 opcode, u32 number);

/* Records an object that stays on the card until the next reset. */
void xsc_abandon_object(struct xsc_device *xdev, const char *what, u32 number);

/* Has the function reset. On return the card does no more DMA. */
void xsc_fail(struct xsc_device *xdev, const char *reason);

/* Whether the function has failed and not been restarted yet. */
bool xsc_has_failed(struct xsc_device *xdev);

#endif
