// Removes what a case leaves in the kernel beyond its own processes: files, queues and System V objects.
#include <dirent.h>
#include <sys/stat.h>

#include "core.h"

static char case_folder[4096];  // /tmp/case, where there are namespaces.
static const char* const shared_folders[] = {"/tmp", "/dev/shm", "/dev/mqueue"};

static size_t shared_count;  // 0 without namespaces, where those are the host's.

// On tmpfs and mqueue a folder's size counts its entries.
static struct folder_state {
  mode_t mode;
  off_t size;
} untouched[COUNT(shared_folders)];

static struct folder_state state_of(const char* folder) {
  struct stat status;
  if (RAW(newfstatat, AT_FDCWD, folder, &status, 0) != 0) return (struct folder_state){0, 0};
  return (struct folder_state){status.st_mode, status.st_size};
}

// Stops at the first folder that is not empty, and enters it.
static bool remove_entry(const struct folder_entry* entry, void* entered) {
  if (RAW(unlinkat, AT_FDCWD, entry->name, entry->kind == DT_DIR ? AT_REMOVEDIR : 0) == 0) return true;
  RAW(fchmodat, AT_FDCWD, entry->name, 0700);
  *(bool*)entered = RAW(chdir, entry->name) == 0;
  return false;
}

// Holds no descriptor and no stack for the folders above, so depth is no obstacle.
static bool empty_folder(const char* folder, mode_t mode) {
  RAW(fchmodat, AT_FDCWD, folder, mode & 07777);
  if (RAW(chdir, folder) != 0) return false;
  for (int depth = 0, steps = 0; steps < 1 << 16; steps++) {
    bool entered = false;
    if (for_each_entry(".", remove_entry, &entered)) {
      if (depth-- == 0) return true;
      RAW(chdir, "..");
    } else if (entered) {
      depth++;
    } else {
      break;
    }
  }
  return false;
}

static bool enter_new_case_folder(void) {
  return RAW(mkdirat, AT_FDCWD, case_folder, 0755) == 0 && RAW(chdir, case_folder) == 0;
}

void make_fixture(void) {
  RAW(umask, 022);
  const long size = RAW(getcwd, case_folder, sizeof case_folder - sizeof "/case");
  if (size <= 0) give_up("cannot find its folder");
  copy_bytes(case_folder + size - 1, "/case", sizeof "/case");
  shared_count = RAW(getpid) == 1 ? COUNT(shared_folders) : 0;
  for (size_t i = 0; i < shared_count; i++) untouched[i] = state_of(shared_folders[i]);
  if (!enter_new_case_folder()) give_up("cannot make /tmp/case");
}

bool reset_files(void) {
  if (RAW(unlinkat, AT_FDCWD, case_folder, AT_REMOVEDIR) == -ENOTEMPTY && empty_folder(case_folder, 0700)) {
    RAW(unlinkat, AT_FDCWD, case_folder, AT_REMOVEDIR);
  }
  for (size_t i = 0; i < shared_count; i++) {
    struct folder_state now = state_of(shared_folders[i]);
    if (now.mode == untouched[i].mode && now.size == untouched[i].size) continue;
    // What the sandbox shows below /tmp cannot be removed, and stays as it was.
    empty_folder(shared_folders[i], untouched[i].mode);
    now = state_of(shared_folders[i]);
    if (now.mode != untouched[i].mode || now.size != untouched[i].size) return false;
  }
  return enter_new_case_folder();
}

static void remove_system_v_objects(void) {
  // The commands, and the word of each one's summary that counts its objects.
  static const struct {
    long call;
    int summarise, look_up, count_word;
  } kinds[] = {{SYS_shmctl, 14, 15, 0}, {SYS_msgctl, 12, 13, 0}, {SYS_semctl, 19, 20, 7}};
  for (size_t i = 0; i < COUNT(kinds); i++) {
    _Alignas(8) int words[64];
    const long call = kinds[i].call, place = (long)words;
#define CONTROL(id, command)                                               \
  (call == SYS_semctl ? raw_system_call(call, id, 0, command, place, 0, 0) \
                      : raw_system_call(call, id, command, place, 0, 0, 0))
    const long last = CONTROL(0, kinds[i].summarise);
    if (last < 0 || words[kinds[i].count_word] == 0) continue;
    for (long index = 0; index <= last; index++) {
      const long id = CONTROL(index, kinds[i].look_up);
      if (id >= 0) CONTROL(id, 0);
    }
#undef CONTROL
  }
}

bool reset_fixture(void) {
  remove_system_v_objects();
  return reset_files();
}
