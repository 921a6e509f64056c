from posix.unistd cimport _SC_PAGESIZE, sysconf


cdef long page_size() noexcept nogil:
    return sysconf(_SC_PAGESIZE)
