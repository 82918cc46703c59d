// For LD_PRELOAD. It acts as a system that forbids generated code, but spares V8, without which nothing would run.

#define _GNU_SOURCE
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *writable;

// V8 reserves its pages before it opens them, and so never maps them writable at once.
void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  void *start = (void *)syscall(SYS_mmap, address, bytes, protection, flags, file, offset);
  if (!address && protection == (PROT_READ | PROT_WRITE)) writable = start;
  return start;
}

int mprotect(void *start, size_t bytes, int protection) {
  if (start != writable || !(protection & PROT_EXEC)) return syscall(SYS_mprotect, start, bytes, protection);
  errno = EACCES;
  return -1;
}
