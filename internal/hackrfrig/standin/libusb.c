/* A stand-in for the part of libusb that libhackrf uses. It reaches no hardware:
 * it forwards to the device model at the socket that DOT11A_RIG names.
 *
 * There are two connections. On the first, each request has one reply. The
 * second carries bulk transfers out, and their completions back. */
#include <errno.h>
#include <libusb-1.0/libusb.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* These two are mirrored in bus.go. `size` bytes follow a message. */
enum { DESCRIBE, OPEN, CLAIM, RELEASE, CONTROL, SUBMIT, CANCEL };
struct message { int32_t op, radio, id, result, type, request, value, index, length, size; };

enum { MAX_RADIOS = 8, MAX_IN_FLIGHT = 64, SERIAL_DIGITS = 32 };
struct libusb_device { int index, api; char serial[SERIAL_DIGITS]; };
struct libusb_device_handle { libusb_device *device; };

static libusb_device devices[MAX_RADIOS];
static int requests = -1, bulk = -1;
static pthread_mutex_t request_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t event_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t flight_lock = PTHREAD_MUTEX_INITIALIZER;
static struct libusb_transfer *in_flight[MAX_IN_FLIGHT];
static atomic_int live;

/* The contexts, lists, handles and transfers that have not been freed. */
int standin_live_objects(void) { return live; }

static int transfer_all(int fd, void *data, size_t size, int out) {
	for (char *p = data; size > 0;) {
		ssize_t n = out ? send(fd, p, size, MSG_NOSIGNAL) : recv(fd, p, size, 0);
		if (n < 0 && errno == EINTR) continue;
		if (n <= 0) return 0;
		p += n, size -= n;
	}
	return 1;
}

static int put(int fd, struct message *m, void *data) {
	return transfer_all(fd, m, sizeof *m, 1) && transfer_all(fd, data, m->size, 1);
}

/* ask sends m with data, and reads the reply's bytes into data. */
static int ask(struct message m, void *data) {
	pthread_mutex_lock(&request_lock);
	int ok = put(requests, &m, data) && transfer_all(requests, &m, sizeof m, 0) &&
		transfer_all(requests, data, m.size, 0);
	pthread_mutex_unlock(&request_lock);
	return ok ? m.result : LIBUSB_ERROR_IO;
}

static int dial(void) {
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	const char *path = getenv("DOT11A_RIG");
	snprintf(address.sun_path, sizeof address.sun_path, "%s", path ? path : "");
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (path && connect(fd, (struct sockaddr *)&address, sizeof address) == 0) return fd;
	close(fd);
	return -1;
}

int libusb_init(libusb_context **context) {
	if ((requests = dial()) < 0 || (bulk = dial()) < 0) return LIBUSB_ERROR_OTHER;
	*context = (libusb_context *)devices;
	live++;
	return 0;
}

void libusb_exit(libusb_context *context) {
	close(requests), close(bulk);
	live--;
}

const char *libusb_strerror(int code) {
	switch (code) { /* the real library's words: callers have nothing else to go by */
	case LIBUSB_ERROR_IO: return "Input/Output Error";
	case LIBUSB_ERROR_ACCESS: return "Access denied (insufficient permissions)";
	case LIBUSB_ERROR_NO_DEVICE: return "No such device (it may have been disconnected)";
	case LIBUSB_ERROR_BUSY: return "Resource busy";
	case LIBUSB_ERROR_PIPE: return "Pipe error";
	}
	return "Other error";
}

ssize_t libusb_get_device_list(libusb_context *context, libusb_device ***list) {
	ssize_t count = 0;
	*list = calloc(MAX_RADIOS + 1, sizeof **list);
	live++;
	for (int i = 0; i < MAX_RADIOS; i++) {
		devices[i].index = i;
		devices[i].api = ask((struct message){.op = DESCRIBE, .radio = i}, devices[i].serial);
		if (devices[i].api > 0) (*list)[count++] = &devices[i];
	}
	return count;
}

void libusb_free_device_list(libusb_device **list, int unref) { free(list), live--; }

int libusb_get_device_descriptor(libusb_device *device, struct libusb_device_descriptor *d) {
	*d = (struct libusb_device_descriptor){
		.idVendor = 0x1d50, .idProduct = 0x6089, .bcdDevice = device->api, .iSerialNumber = 4};
	return 0;
}

int libusb_get_string_descriptor_ascii(libusb_device_handle *h, uint8_t index, unsigned char *text, int size) {
	return snprintf((char *)text, size, "%.*s", SERIAL_DIGITS, h->device->serial);
}

int libusb_open(libusb_device *device, libusb_device_handle **h) {
	int result = ask((struct message){.op = OPEN, .radio = device->index}, NULL);
	if (result < 0) return result;
	*h = malloc(sizeof **h);
	(*h)->device = device;
	live++;
	return 0;
}

void libusb_close(libusb_device_handle *h) { free(h), live--; }

static int ask_about(int op, libusb_device_handle *h) {
	return ask((struct message){.op = op, .radio = h->device->index}, NULL);
}
int libusb_claim_interface(libusb_device_handle *h, int number) { return ask_about(CLAIM, h); }
int libusb_release_interface(libusb_device_handle *h, int number) { return ask_about(RELEASE, h); }

int libusb_control_transfer(libusb_device_handle *h, uint8_t type, uint8_t request, uint16_t value,
		uint16_t index, unsigned char *data, uint16_t length, unsigned int timeout) {
	return ask((struct message){.op = CONTROL, .radio = h->device->index, .type = type, .request = request,
		.value = value, .index = index, .length = length, .size = type & LIBUSB_ENDPOINT_IN ? 0 : length}, data);
}

struct libusb_transfer *libusb_alloc_transfer(int packets) {
	live++;
	return calloc(1, sizeof(struct libusb_transfer));
}

/* find returns the id of t in flight, or -1. The caller holds flight_lock. */
static int find(struct libusb_transfer *t) {
	for (int id = 0; id < MAX_IN_FLIGHT; id++)
		if (in_flight[id] == t) return id;
	return -1;
}

void libusb_free_transfer(struct libusb_transfer *t) {
	if (!t) return;
	pthread_mutex_lock(&flight_lock);
	if (find(t) >= 0) fputs("libusb stand-in: a transfer was freed in flight\n", stderr), abort();
	pthread_mutex_unlock(&flight_lock);
	if (t->flags & LIBUSB_TRANSFER_FREE_BUFFER) free(t->buffer);
	free(t), live--;
}

int libusb_submit_transfer(struct libusb_transfer *t) {
	int result = LIBUSB_ERROR_BUSY;
	pthread_mutex_lock(&flight_lock);
	if (find(t) < 0) {
		struct message m = {.op = SUBMIT, .radio = t->dev_handle->device->index, .id = find(NULL),
			.type = t->endpoint, .length = t->length, .size = t->endpoint & LIBUSB_ENDPOINT_IN ? 0 : t->length};
		result = m.id >= 0 && put(bulk, &m, t->buffer) ? 0 : LIBUSB_ERROR_IO;
		if (result == 0) in_flight[m.id] = t;
	}
	pthread_mutex_unlock(&flight_lock);
	return result;
}

/* The transfer completes later, from the event loop. */
int libusb_cancel_transfer(struct libusb_transfer *t) {
	pthread_mutex_lock(&flight_lock);
	int id = find(t);
	if (id >= 0) put(bulk, &(struct message){.op = CANCEL, .radio = t->dev_handle->device->index, .id = id}, NULL);
	pthread_mutex_unlock(&flight_lock);
	return id >= 0 ? 0 : LIBUSB_ERROR_NOT_FOUND;
}

static int complete_one(void) {
	struct message m;
	if (!transfer_all(bulk, &m, sizeof m, 0)) return LIBUSB_ERROR_IO;
	pthread_mutex_lock(&flight_lock);
	struct libusb_transfer *t = in_flight[m.id];
	in_flight[m.id] = NULL;
	pthread_mutex_unlock(&flight_lock);
	if (!transfer_all(bulk, t->buffer, m.size, 0)) return LIBUSB_ERROR_IO;
	t->status = m.result, t->actual_length = m.length;
	t->callback(t);
	return 0;
}

/* It returns within 5 ms, so it needs no interrupting. Any device's thread may
 * run any device's callback, as with the real library. */
int libusb_handle_events_timeout(libusb_context *context, struct timeval *timeout) {
	struct pollfd p = {.fd = bulk, .events = POLLIN};
	if (poll(&p, 1, 5) <= 0) return 0;
	pthread_mutex_lock(&event_lock);
	int result = poll(&p, 1, 0) > 0 ? complete_one() : 0;
	pthread_mutex_unlock(&event_lock);
	if (result != 0) usleep(5000);
	return result;
}
void libusb_interrupt_event_handler(libusb_context *context) {}

/* Tests open a radio by its serial, never as the first that is found. */
libusb_device_handle *libusb_open_device_with_vid_pid(libusb_context *c, uint16_t vendor, uint16_t product) { return NULL; }

/* The device is always configured, with one interface and no kernel driver. */
static struct libusb_config_descriptor configuration = {.bNumInterfaces = 1};
int libusb_get_active_config_descriptor(libusb_device *d, struct libusb_config_descriptor **c) { return *c = &configuration, 0; }
void libusb_free_config_descriptor(struct libusb_config_descriptor *c) {}
int libusb_get_configuration(libusb_device_handle *h, int *number) { return *number = 1, 0; }
int libusb_set_configuration(libusb_device_handle *h, int number) { return 0; }
int libusb_kernel_driver_active(libusb_device_handle *h, int number) { return 0; }
int libusb_detach_kernel_driver(libusb_device_handle *h, int number) { return 0; }
libusb_device *libusb_get_device(libusb_device_handle *h) { return h->device; }
int libusb_bulk_transfer(libusb_device_handle *h, unsigned char endpoint, unsigned char *data, int length,
	int *done, unsigned int timeout) { return LIBUSB_ERROR_NOT_SUPPORTED; }

/* For libhackrf releases after 2024. */
uint8_t libusb_get_bus_number(libusb_device *d) { return 1 + d->index; }
libusb_device *libusb_get_parent(libusb_device *d) { return NULL; }
int libusb_endpoint_supports_raw_io(libusb_device_handle *h, uint8_t endpoint) { return 0; }
int libusb_endpoint_set_raw_io(libusb_device_handle *h, uint8_t endpoint, int enable) { return LIBUSB_ERROR_NOT_SUPPORTED; }
