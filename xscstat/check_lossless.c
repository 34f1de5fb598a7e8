// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * --check: RoCE on a lossy priority, although the port has a lossless one. Each application
 * chooses its traffic class, so this looks at the QPs that exist, and at rdma_cm's default.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "check.h"
#include "rdma.h"

#define CONFIGFS	"/sys/kernel/config"
#define CONFIGFS_MAGIC	0x62656570
#define DEFAULT_CLASS	"ports/1/default_roce_tos"

#define USUAL_DSCP	26
#define ECN_BITS	2

static bool configfs_is_mounted(void)
{
	struct statfs status;

	return !statfs(CONFIGFS, &status) && status.f_type == CONFIGFS_MAGIC;
}

/* If nobody has mounted it, root can have a mount that no one else sees. */
static int open_configfs(void)
{
	int context, root = -1;

	if (configfs_is_mounted())
		return open(CONFIGFS, O_PATH | O_CLOEXEC);
	context = fsopen("configfs", FSOPEN_CLOEXEC);
	if (context < 0)
		return -1;
	if (!fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = fsmount(context, FSMOUNT_CLOEXEC, 0);
	close(context);
	return root;
}

/*
 * The value outlasts its directory, and only shows while there is one. So, as the usual
 * scripts do, make the directory for a moment. Returns -1 with errno set on failure.
 */
static int read_default_class(const char *device)
{
	const char *directory = phrase("rdma_cm/%s", device);
	char text[TEXT_SIZE];
	int root, error;
	bool made;

	/* The mount point comes with configfs, without which nobody can have changed it. */
	if (access(CONFIGFS, F_OK))
		return 0;
	root = open_configfs();
	if (root < 0)
		return -1;

	made = !mkdirat(root, directory, 0755);
	error = errno;
	read_text(text, "/proc/self/fd/%d/%s/" DEFAULT_CLASS, root, directory);
	if (made)
		unlinkat(root, directory, AT_REMOVEDIR);
	close(root);

	errno = error;
	/* Nor can they while rdma_cm, and so its directory, is not there. */
	return *text || (!made && error == ENOENT) ? atoi(text) : -1;
}

static bool is_lossless(const struct priorities *priorities, int priority)
{
	return priorities->lossless & 1 << priority;
}

static int first_lossless(const struct priorities *priorities)
{
	return ffs(priorities->lossless) - 1;
}

/* A traffic class that has a lossless priority, or -1 */
static int lossless_class(const struct priorities *priorities)
{
	if (is_lossless(priorities, priorities->of_dscp[USUAL_DSCP]))
		return USUAL_DSCP << ECN_BITS;
	for (int dscp = 0; dscp < DSCPS; dscp++)
		if (is_lossless(priorities, priorities->of_dscp[dscp]))
			return dscp << ECN_BITS;
	return -1;
}

static int priority_of(const struct priorities *priorities, const struct qp *qp)
{
	return priorities->trusts_pcp ? qp->pcp : priorities->of_dscp[qp->dscp];
}

/* Gives @by_class, unless the port's settings are such that no traffic class would help. */
static struct cure choose_cure(struct exam *exam, const struct priorities *priorities, int dscp,
			       struct cure by_class)
{
	const char *name = shell_word(exam->netdev.own.name);
	const char *trust_dscp = phrase("dcb apptrust set dev %s order dscp", name);
	int priority = first_lossless(priorities);

	if (priorities->trusts_pcp)
		return RUN(beside_netdev(exam, trust_dscp),
			   phrase("or else use a VLAN and service level %d", priority));
	if (lossless_class(priorities) >= 0)
		return by_class;
	return RUN(beside_netdev(exam, phrase("dcb app replace dev %s dscp-prio %d:%d", name, dscp,
					      priority)), NULL);
}

static void report_lossy(struct exam *exam, const struct priorities *priorities, const char *who,
			 const struct qp *qp, struct cure cure)
{
	report(exam, FAULT, choose_cure(exam, priorities, qp->dscp, cure),
	       "%s traffic class %d on priority %d, which is lossy while %d is lossless", who,
	       qp->dscp << ECN_BITS, priority_of(priorities, qp), first_lossless(priorities));
}

/* Returns whether any QP is on a VLAN. */
static bool check_qps(struct exam *exam, const struct priorities *priorities)
{
	const struct qp *example = NULL;
	bool tagged = false;
	size_t lossy = 0;
	struct qps qps;

	if (!read_qps(exam->device->name, &qps))
		report_unread(exam, "the QPs", errno);
	for (const struct qp *qp = qps.all; qp < qps.all + qps.count; qp++) {
		tagged |= qp->tagged;
		if (!qp->on_wire || is_lossless(priorities, priority_of(priorities, qp)))
			continue;
		example = example ?: qp;
		lossy++;
	}
	if (example) {
		struct process owner = process_of(example->thread);
		const char *whose = *example->module ? example->module :
				    phrase("%s (pid %u)", owner.command, owner.pid);

		report_lossy(exam, priorities,
			     phrase("%zu of the QPs, such as %u of %s, send", lossy,
				    example->number, whose),
			     example,
			     ADVISE(phrase("have the application use traffic class %d",
					   lossless_class(priorities))));
	}
	free(qps.all);
	return tagged;
}

static void check_default_class(struct exam *exam, const struct priorities *priorities)
{
	int class = priorities->trusts_pcp ? 0 : read_default_class(exam->device->name);
	const char *directory, *command;
	struct qp qp = {};

	if (class < 0) {
		report_unread(exam, "rdma_cm's default traffic class", errno);
		return;
	}
	qp.dscp = (class >> ECN_BITS) % DSCPS;
	if (is_lossless(priorities, priority_of(priorities, &qp)))
		return;

	directory = shell_word(phrase(CONFIGFS "/rdma_cm/%s", exam->device->name));
	command = phrase("%s%smkdir -p %s && echo %d >%s/" DEFAULT_CLASS,
			 access(CONFIGFS "/rdma_cm", F_OK) ? "modprobe rdma_cm; " : "",
			 configfs_is_mounted() ? "" : "mount -t configfs none " CONFIGFS "; ",
			 directory, lossless_class(priorities), directory);
	report_lossy(exam, priorities, "by default rdma_cm sends", &qp,
		     RUN(command, "and again after each reset of the function"));
}

static bool has_vlan(const struct netdev *netdev)
{
	for (size_t i = 0; i < netdev->upper_count; i++)
		if (netdev->uppers[i].is_vlan)
			return true;
	return false;
}

void check_lossless(struct exam *exam)
{
	struct priorities priorities;
	bool tagged;

	if (exam->device->is_vf || !can_reach_netdev(exam) || !can_ask_firmware(exam))
		return;
	if (!read_priorities(&exam->netdev, &priorities)) {
		report_unread(exam, "the lossless settings", errno == ENODATA ? EOPNOTSUPP : errno);
		return;
	}
	if (!priorities.lossless)
		return;

	tagged = check_qps(exam, &priorities);
	if (!priorities.trusts_pcp || !(tagged || has_vlan(&exam->netdev)))
		check_default_class(exam, &priorities);
	else if (!tagged)
		report(exam, NOTE, NO_CURE,
		       "on a VLAN the service level gives the priority, and no QP is there to show it");
}
