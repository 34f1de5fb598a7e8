/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM xsc

#if !defined(XSC_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define XSC_TRACE_H

#include <linux/device.h>
#include <linux/tracepoint.h>

TRACE_EVENT(xsc_command,
	    TP_PROTO(const struct device *dev, u8 id, u16 opcode, u32 length),
	    TP_ARGS(dev, id, opcode, length),
	    TP_STRUCT__entry(__string(dev, dev_name(dev))
			     __field(u8, id)
			     __field(u16, opcode)
			     __field(u32, length)),
	    TP_fast_assign(__assign_str(dev);
			   __entry->id = id;
			   __entry->opcode = opcode;
			   __entry->length = length;),
	    TP_printk("%s id=%u opcode=%#x length=%u", __get_str(dev),
		      __entry->id, __entry->opcode, __entry->length)
);

TRACE_EVENT(xsc_reply,
	    TP_PROTO(const struct device *dev, u8 id, u16 opcode, u8 status,
		     u64 duration),
	    TP_ARGS(dev, id, opcode, status, duration),
	    TP_STRUCT__entry(__string(dev, dev_name(dev))
			     __field(u8, id)
			     __field(u8, status)
			     __field(u16, opcode)
			     __field(u64, duration)),
	    TP_fast_assign(__assign_str(dev);
			   __entry->id = id;
			   __entry->status = status;
			   __entry->opcode = opcode;
			   __entry->duration = duration;),
	    TP_printk("%s id=%u opcode=%#x status=%#x ns=%llu", __get_str(dev),
		      __entry->id, __entry->opcode, __entry->status,
		      __entry->duration)
);

TRACE_EVENT(xsc_stray_reply,
	    TP_PROTO(const struct device *dev, u8 id, u8 token),
	    TP_ARGS(dev, id, token),
	    TP_STRUCT__entry(__string(dev, dev_name(dev))
			     __field(u8, id)
			     __field(u8, token)),
	    TP_fast_assign(__assign_str(dev);
			   __entry->id = id;
			   __entry->token = token;),
	    TP_printk("%s id=%u token=%u", __get_str(dev), __entry->id,
		      __entry->token)
);

TRACE_EVENT(xsc_queue_event,
	    TP_PROTO(const struct device *dev, u32 eqn, u8 type, u32 queue),
	    TP_ARGS(dev, eqn, type, queue),
	    TP_STRUCT__entry(__string(dev, dev_name(dev))
			     __field(u32, eqn)
			     __field(u32, queue)
			     __field(u8, type)),
	    TP_fast_assign(__assign_str(dev);
			   __entry->eqn = eqn;
			   __entry->queue = queue;
			   __entry->type = type;),
	    TP_printk("%s eq=%u type=%#x queue=%u", __get_str(dev),
		      __entry->eqn, __entry->type, __entry->queue)
);

TRACE_EVENT(xsc_firmware_event,
	    TP_PROTO(const struct device *dev, u8 events),
	    TP_ARGS(dev, events),
	    TP_STRUCT__entry(__string(dev, dev_name(dev))
			     __field(u8, events)),
	    TP_fast_assign(__assign_str(dev);
			   __entry->events = events;),
	    TP_printk("%s events=%#x", __get_str(dev), __entry->events)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
