// What a sandbox's root holds. Reproducers build theirs from the same lists, so a fault shows in both.
#pragma once

static const char* const system_folders[] = {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"};

// What libraries and interpreters need from the system's /etc. None of it tells of the machine or its users.
static const char* const shared_settings[] = {"/etc/alternatives",
                                              "/etc/ld.so.cache",
                                              "/etc/ld-musl-x86_64.path",
                                              "/etc/ld-musl-aarch64.path",
                                              "/etc/services",
                                              "/etc/protocols",
                                              "/etc/rpc",
                                              "/etc/locale.alias",
                                              "/etc/os-release",
                                              "/etc/terminfo",
                                              "/etc/magic",
                                              "/etc/mime.types",
                                              "/etc/groff",
                                              "/etc/fonts",
                                              "/etc/ssl/certs",
                                              "/etc/ssl/openssl.cnf"};

static const char* const shared_devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
                                             "/dev/random", "/dev/urandom", "/dev/tty"};

// Each path, and its content.
static const char* const made_up_files[][2] = {
    {"/etc/passwd",
     "root:x:0:0:root:/root:/bin/sh\n"
     "user:x:1000:1000:user:/tmp:/bin/sh\n"
     "nobody:x:65534:65534:nobody:/nonexistent:/bin/false\n"},
    {"/etc/group", "root:x:0:\nuser:x:1000:\nnogroup:x:65534:\n"},
    {"/etc/hosts", "127.0.0.1 localhost\n127.0.1.1 sandbox\n::1 localhost ip6-localhost\n"},
    {"/etc/networks", "loopback 127.0.0.0\n"},
    {"/etc/shells", "/bin/sh\n"},
    {"/etc/nsswitch.conf",
     "passwd: files\ngroup: files\nhosts: files\nnetworks: files\nprotocols: files\nservices: files\nrpc: "
     "files\n"}};

// Each path, and where it leads.
static const char* const made_up_links[][2] = {
    {"/etc/mtab", "/proc/self/mounts"}, {"/dev/ptmx", "pts/ptmx"},
    {"/dev/fd", "/proc/self/fd"},       {"/dev/stdin", "/proc/self/fd/0"},
    {"/dev/stdout", "/proc/self/fd/1"}, {"/dev/stderr", "/proc/self/fd/2"}};
