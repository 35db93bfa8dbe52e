// System V message queues, semaphore sets and segments, made and examined without the library under test.
#pragma once

#include <stdbool.h>
#include <sys/ipc.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include "files.h"
#include "mappings.h"

enum { IPC_SAMPLE_KEY = 0x7e570001, IPC_SEMAPHORES = 3, IPC_SEGMENT_SIZE = 100 };

static inline int made_ipc_object(long id) {
  require(id >= 0);
  return (int)id;
}

static inline int new_msg_object(key_t key, int mode) {
  return made_ipc_object(syscall(SYS_msgget, key, IPC_CREAT | IPC_EXCL | mode));
}

static inline int new_sem_object(key_t key, int mode) {
  return made_ipc_object(syscall(SYS_semget, key, IPC_SEMAPHORES, IPC_CREAT | IPC_EXCL | mode));
}

static inline int new_shm_object(key_t key, int mode) {
  return made_ipc_object(syscall(SYS_shmget, key, (size_t)IPC_SEGMENT_SIZE, IPC_CREAT | IPC_EXCL | mode));
}

static inline int msg_with_key(key_t key) { return (int)syscall(SYS_msgget, key, 0); }

static inline int sem_with_key(key_t key) { return (int)syscall(SYS_semget, key, 0, 0); }

static inline int shm_with_key(key_t key) { return (int)syscall(SYS_shmget, key, 0L, 0); }

// The commands that ignore permissions, which not every library names. They accept an id as well as an index.
enum { ANY_MSG_STATUS = 13, ANY_SEM_STATUS = 20, ANY_SHM_STATUS = 15 };

// Each is all zeros where there is no such object.
static inline const struct msqid_ds* msg_status(int id) {
  struct msqid_ds status = {0};
  if (syscall(SYS_msgctl, id, ANY_MSG_STATUS, &status) != id) memset(&status, 0, sizeof status);
  return copy_of(&status, sizeof status);
}

static inline const struct semid_ds* sem_status(int id) {
  struct semid_ds status = {0};
  if (syscall(SYS_semctl, id, 0, ANY_SEM_STATUS, &status) != id) memset(&status, 0, sizeof status);
  return copy_of(&status, sizeof status);
}

static inline const struct shmid_ds* shm_status(int id) {
  struct shmid_ds status = {0};
  if (syscall(SYS_shmctl, id, ANY_SHM_STATUS, &status) != id) memset(&status, 0, sizeof status);
  return copy_of(&status, sizeof status);
}

static inline int removed_msg_object(int id) {
  require(syscall(SYS_msgctl, id, IPC_RMID, NULL) == 0);
  return id;
}

static inline int removed_sem_object(int id) {
  require(syscall(SYS_semctl, id, 0, IPC_RMID, NULL) == 0);
  return id;
}

static inline int removed_shm_object(int id) {
  require(syscall(SYS_shmctl, id, IPC_RMID, NULL) == 0);
  return id;
}

// A message's type, and then `size` bytes of the sample text.
static inline long* typed_message(long type, size_t size) {
  long* message = guarded(sizeof type + size);
  *message = type;
  fill_with((char*)(message + 1), SAMPLE_TEXT, size);
  return message;
}

// Holds messages of the types 5, 2 and 3, each of four times as many bytes, and has room for `room` more
// bytes.
static inline int queue_with_messages(int room) {
  int id = new_msg_object(IPC_PRIVATE, 0600);
  for (const char* type = "\5\2\3"; *type; type++) {
    require(syscall(SYS_msgsnd, id, typed_message(*type, 24), 4L * *type, IPC_NOWAIT) == 0);
  }
  struct msqid_ds status = *msg_status(id);
  status.msg_qbytes = 40 + room;
  require(syscall(SYS_msgctl, id, IPC_SET, &status) == 0);
  return id;
}

// The type of the message that a request selects from such a queue, or 0.
static inline long selected_type(long request) {
  if (request < 0) return request <= -2 ? 2 : 0;
  return request == 0 ? 5 : request == 2 || request == 3 || request == 5 ? request : 0;
}

// Empties the queue.
static inline bool last_message_is(int id, const void* message, size_t size) {
  char last[sizeof(long) + 256];
  long got = -1;
  for (long next; (next = syscall(SYS_msgrcv, id, last, 256L, 0L, IPC_NOWAIT)) >= 0;) got = next;
  return got == (long)size && memcmp(last, message, sizeof(long) + size) == 0;
}

static inline bool is_typed_message(const void* message, long type, size_t size) {
  return memcmp(message, typed_message(type, size), sizeof type + size) == 0;
}

static inline int semaphores_at(unsigned short first, unsigned short second, unsigned short third) {
  int id = new_sem_object(IPC_PRIVATE, 0600);
  unsigned short values[] = {first, second, third};
  require(syscall(SYS_semctl, id, 0, SETALL, values) == 0);
  return id;
}

static inline int semaphore_property(int id, int number, int command) {
  return (int)syscall(SYS_semctl, id, number, command, NULL);
}

static inline const unsigned short* semaphore_values(int id) {
  unsigned short values[IPC_SEMAPHORES] = {0};
  syscall(SYS_semctl, id, 0, GETALL, values);
  return copy_of(values, sizeof values);
}

// Applies operations to `values`. Gives 0, the error, or -1 where the caller must wait. semop(2) states the
// limit.
static inline int apply_operations(unsigned short* values, const struct sembuf* list, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (list[i].sem_num >= IPC_SEMAPHORES) return EFBIG;
    int value = values[list[i].sem_num] + list[i].sem_op;
    if (value < 0 || (list[i].sem_op == 0 && value != 0)) return list[i].sem_flg & IPC_NOWAIT ? EAGAIN : -1;
    if (value > 32767) return ERANGE;
    values[list[i].sem_num] = (unsigned short)value;
  }
  return 0;
}

static inline int operations_outcome(int id, const struct sembuf* list, size_t count) {
  unsigned short values[IPC_SEMAPHORES];
  memcpy(values, semaphore_values(id), sizeof values);
  return apply_operations(values, list, count);
}

static inline bool operations_led_to(int id, const unsigned short* before, const struct sembuf* list,
                                     size_t count) {
  unsigned short values[IPC_SEMAPHORES];
  memcpy(values, before, sizeof values);
  return apply_operations(values, list, count) == 0 &&
         memcmp(values, semaphore_values(id), sizeof values) == 0;
}

union semaphore_argument {
  int val;
  void* pointer;
};

static inline union semaphore_argument semaphore_number(int value) {
  union semaphore_argument argument = {.pointer = NULL};
  argument.val = value;
  return argument;
}

static inline union semaphore_argument semaphore_pointer(const void* place) {
  return (union semaphore_argument){.pointer = (void*)place};
}

int attached_segment_id;

static inline char* attached_segment(int flags) {
  attached_segment_id = new_shm_object(IPC_PRIVATE, 0600);
  long address = syscall(SYS_shmat, attached_segment_id, NULL, flags);
  require(address != -1);
  return (char*)address;
}

static inline char* detached_segment(char* address) {
  require(syscall(SYS_shmdt, address) == 0);
  return address;
}

static inline bool is_segment_at(int id, const char* address) {
  char* other = (char*)syscall(SYS_shmat, id, NULL, 0);
  other[IPC_SEGMENT_SIZE - 1] = '!';
  return address[IPC_SEGMENT_SIZE - 1] == '!';
}

static inline size_t operation_count(const struct sembuf* list) {
  size_t count = (size_t)readable_size(list) / sizeof *list;
  return count > 0 ? count : 1;
}

static inline key_t key_by_another_path(const char* path, int id) {
  int fd = open(path, O_PATH);
  return ftok(descriptor_path(fd), id);
}

// What IPC_SET takes: the object's status, with another mode.
static inline struct msqid_ds* msg_settings(int id, int mode) {
  struct msqid_ds* settings = copy_of(msg_status(id), sizeof *settings);
  settings->msg_perm.mode = mode;
  return settings;
}

static inline struct msqid_ds* msg_settings_with_room(int id, long more_bytes) {
  struct msqid_ds* settings = msg_settings(id, 0600);
  settings->msg_qbytes += more_bytes;
  return settings;
}

static inline struct semid_ds* sem_settings(int id, int mode) {
  struct semid_ds* settings = copy_of(sem_status(id), sizeof *settings);
  settings->sem_perm.mode = mode;
  return settings;
}

static inline struct shmid_ds* shm_settings(int id, int mode) {
  struct shmid_ds* settings = copy_of(shm_status(id), sizeof *settings);
  settings->shm_perm.mode = mode;
  return settings;
}

// Every status begins with the permissions.
static inline int ipc_mode_in(const void* status) {
  return (int)(((const struct ipc_perm*)status)->mode & 0777);
}

static inline bool is_own_ipc_object(const void* status) {
  const struct ipc_perm* owner = status;
  return owner->uid == geteuid() && owner->cuid == geteuid() && owner->gid == getegid() &&
         owner->cgid == getegid();
}
